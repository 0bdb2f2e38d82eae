// Compares the native driver's locators with Playwright's injected ones, on the same page.

const ROLES = `alert article banner button cell checkbox columnheader combobox complementary contentinfo dialog form generic grid group
  heading img link list listbox listitem main menu menuitem navigation option paragraph presentation progressbar radio region row
  rowgroup searchbox separator slider spinbutton status switch tab table tablist tabpanel textbox toolbar tooltip`.split(/\s+/);
const SAMPLES = 25;

/** Numbers the elements, and gives texts that the page has. */
function survey(samples) {
  const within = (root) => [...root.querySelectorAll('*')].flatMap((element) => [element, ...(element.shadowRoot ? within(element.shadowRoot) : [])]);
  const elements = within(document);
  elements.forEach((element, index) => element.setAttribute('data-parity', index));
  const texts = elements.flatMap((element) => [element.ariaLabel, element.children.length < 2 && element.textContent]);
  const distinct = [...new Set(texts.filter(Boolean).map((text) => text.trim()).filter((text) => text && text.length < 60))];
  return distinct.filter((_, index) => index % Math.ceil(distinct.length / samples) === 0);
}

/** `page` must be connected over CDP. Gives how many locators matched something, and those that disagree. */
export async function compareLocators(page) {
  const [texts, session] = [await page.evaluate(survey, SAMPLES), await page.context().newCDPSession(page)];
  const pairs = [
    ...ROLES.flatMap((role) => [
      [{ role }, page.getByRole(role)],
      [{ role, include_hidden: true }, page.getByRole(role, { includeHidden: true })],
      [{ role, name: { regex: '^[a-m]', flags: 'i' } }, page.getByRole(role, { name: /^[a-m]/i })],
    ]),
    ...texts.flatMap((text) => [
      [{ text }, page.getByText(text)],
      [{ text, exact: true }, page.getByText(text, { exact: true })],
      [{ label: text }, page.getByLabel(text)],
      ...['button', 'link', 'cell'].map((role) => [{ role, name: text, exact: true }, page.getByRole(role, { name: text, exact: true })]),
    ]),
  ];
  const native = async (read) => (await session.send('LP.run', { steps: [{ read, all: true, attribute: 'data-parity' }] })).steps[0].value.join();
  const injected = (locator) => locator.evaluateAll((elements) => elements.map((element) => element.getAttribute('data-parity')).join());
  const [differences, matching] = [[], []];
  for (const [table, locator] of pairs) {
    // The page may change between two looks.
    const [before, theirs, after] = [await native(table), await injected(locator), await native(table)];
    if (theirs) matching.push(table);
    if (theirs !== before && theirs !== after) differences.push({ table, ours: after, theirs });
  }
  return { matching: matching.length, differences };
}
