import { setTimeout as sleep } from 'node:timers/promises';
import { Suspense } from 'react';

export const dynamic = 'force-dynamic';
export const metadata = { title: 'About' };

async function Team() {
  await sleep(300);
  return <p>Made by three people</p>;
}

export default function About() {
  return <main><h1>About</h1><Suspense fallback={<p>Loading the team</p>}><Team /></Suspense></main>;
}
