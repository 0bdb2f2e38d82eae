import { createEmptyHistoryState, registerHistory } from '@lexical/history';
import { INSERT_UNORDERED_LIST_COMMAND, ListItemNode, ListNode, registerList } from '@lexical/list';
import { HeadingNode, QuoteNode, registerRichText } from '@lexical/rich-text';
import { $createParagraphNode, $getRoot, createEditor } from 'lexical';

const editor = createEditor({ nodes: [HeadingNode, QuoteNode, ListNode, ListItemNode], theme: { text: { italic: 'italic' } }, onError: reportError });
editor.setRootElement(document.querySelector('#editor'));
registerRichText(editor);
registerList(editor);
registerHistory(editor, createEmptyHistoryState(), 300);
editor.registerTextContentListener((text) => { document.querySelector('output').value = `${text.split(/\s+/).filter(Boolean).length} words`; });
editor.update(() => { $getRoot().append($createParagraphNode()); });
document.querySelector('#list').onclick = () => editor.dispatchCommand(INSERT_UNORDERED_LIST_COMMAND);
