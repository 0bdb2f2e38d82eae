// Reads what Playwright's runner leaves behind.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { useFolder } from './tine.mjs';

/** Each test of a JSON report, with its verdict, its first error and the attachments of its last run. */
export function testsIn({ specs = [], suites = [] }) {
  const describe = ({ title, tests: [{ status, results }] }) => ({
    title, status,
    error: stripVTControlCharacters(results[0]?.error?.message ?? ''),
    attachments: Object.fromEntries(results.at(-1)?.attachments.map(({ name, path }) => [name, path]) ?? []),
  });
  return [...specs.map(describe), ...suites.flatMap(testsIn)];
}

/** The events of a trace, by their type, and a reader of its resources. */
export function readTrace(t, path) {
  const folder = useFolder(t);
  execFileSync('python3', ['-m', 'zipfile', '--extract', path, folder]);
  const read = (name) => fs.readFileSync(`${folder}/${name}`, 'utf8');
  const lines = fs.readdirSync(folder).filter((name) => /\.(trace|network)$/.test(name)).flatMap((name) => read(name).trim().split('\n'));
  const events = lines.filter(Boolean).map((line) => JSON.parse(line));
  return { events, of: (type) => events.filter((event) => event.type === type), resource: (name) => read(`resources/${name}`) };
}

/** The markup of each snapshot of one frame, with references to earlier ones resolved. */
export function replay(snapshots) {
  const isElement = (node) => typeof node[0] === 'string' && Array.isArray(node);
  const nodesOf = (node) => (typeof node === 'string' ? [node] : isElement(node) ? [...node.slice(2).flatMap(nodesOf), node] : []);
  const write = (node, index) => {
    if (typeof node === 'string') return node;
    if (!isElement(node)) return write(nodesOf(snapshots[index - node[0][0]].html)[node[0][1]], index - node[0][0]);
    const [name, attributes = {}, ...children] = node;
    return `<${name}${Object.entries(attributes).map(([key, value]) => ` ${key}="${value}"`).join('')}>${children.map((child) => write(child, index)).join('')}</${name}>`;
  };
  return snapshots.map(({ html }, index) => write(html, index));
}
