import { Workbox } from 'workbox-window';

document.querySelector('button').onclick = async () => { document.querySelector('output').value = await (await fetch('/api/next')).text(); };

const workbox = new Workbox('/service-worker.js');
await workbox.register();
await workbox.controlling;
document.querySelector('#state').textContent = await workbox.messageSW({});
