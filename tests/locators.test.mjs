import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useBrowser } from './lib/browser.mjs';
import { compareLocators } from './lib/parity.mjs';

const browser = useBrowser();

test("role, text and label locators match what Playwright's own match", async (t) => {
  const page = await browser.newPage(t);
  await page.setContent(`<style>.icon::before { content: "Add " attr(data-what) }</style>
    <header><nav aria-label=Main><a href=/>Home <img alt=logo></a><a>No link</a></nav></header>
    <main><h2>Order <span hidden>secret</span></h2><section aria-labelledby=note><p id=note>Due&nbsp;soon</p></section>
      <form><label>Amount <input type=number></label><label for=kind>Kind</label><select id=kind><option>Big</select>
        <input type=search placeholder=Find><input type=submit value=Go><button class=icon data-what=line></button>
        <button style="visibility: hidden">Gone</button><div role=switch aria-label=Dark tabindex=0></div></form>
      <table><caption>Lines</caption><tr><th>Item<td><b>Green</b> tea</table><table role=none><tr><td>Layout</table>
      <details><summary>More</summary><button>Inside</button></details><div aria-hidden=true><button>Behind</button></div>
      <div id=host><span>slotted</span></div></main>
    <script>host.attachShadow({ mode: 'open' }).innerHTML = '<button>Edit <slot></slot></button>'</script>`);
  const { matching, differences } = await compareLocators(page);
  assert.deepEqual(differences, []);
  assert.ok(matching > 80, `only ${matching} locators matched anything`);
});
