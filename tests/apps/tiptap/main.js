import { Editor } from '@tiptap/core';
import StarterKit from '@tiptap/starter-kit';

const editor = new Editor({ element: document.querySelector('#editor'), extensions: [StarterKit], content: '<p>Hello world</p>' });
document.querySelector('#bold').onclick = () => editor.chain().focus().toggleBold().run();
document.querySelector('#quote').onclick = () => editor.chain().focus().toggleBlockquote().run();
