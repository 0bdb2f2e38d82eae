// Many connections, many of them at once.
import { connect } from '../../protocol/sdk/dist/index.js';
import { assertNoLeak, holdings, inParallel, runTest } from './workload.mjs';

const AT_ONCE = 200;

export async function load({ start, url, scaled }) {
  const tine = await start(['--prepare', url]);
  const client = await connect(tine.endpoint);
  // The first wave holds its pages until all are open.
  let [open, release] = [0];
  const allOpen = new Promise((resolve) => release = resolve);
  await inParallel(AT_ONCE, (index) => index < AT_ONCE, (index) => runTest(client, index, () => (++open === AT_ONCE && release(), allOpen)));
  const before = await holdings(tine);
  const count = await inParallel(AT_ONCE, (index) => index < scaled(20_000), (index) => runTest(client, index));
  const leftovers = assertNoLeak(before, await holdings(tine));
  await tine.stop();
  return `${count} tests from ${AT_ONCE} clients at once, none wrong; ${leftovers}`;
}
