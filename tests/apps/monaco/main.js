import * as monaco from 'monaco-editor';

self.MonacoEnvironment = { getWorker: (_, label) => new Worker(label === 'json' ? 'json-worker.js' : 'editor-worker.js', { type: 'module' }) };
const schema = { properties: { name: { type: 'string' }, retries: { type: 'number' }, reporter: { enum: ['dot', 'list'] } } };
monaco.json.jsonDefaults.setDiagnosticsOptions({ validate: true, schemas: [{ uri: 'app:settings', fileMatch: ['*'], schema }] });
monaco.editor.onDidChangeMarkers(() => {
  document.querySelector('output').value = monaco.editor.getModelMarkers({}).map((marker) => marker.message).join(' ');
});
window.editor = monaco.editor.create(document.querySelector('#editor'), { language: 'json', value: '{"name": "shop",\n"retries": 2\n}' });
