// Draws rows of figures as bars, each row on its own scale.

const COLOURS = { Tine: '#1a7f5a', Chromium: '#8a94a0', Lightpanda: '#c7a35a' };
const [WIDTH, LEFT, LONGEST, BAR, GAP] = [640, 100, 440, 20, 34];

export const format = (figure) => (figure >= 100 ? figure.toFixed(0) : figure.toPrecision(3));

/** `rows` are `{ title, unit, figures }`, where `figures` has a number for each browser that has one. */
export function drawChart(rows) {
  const parts = [];
  let y = 0;
  for (const { title, unit, figures } of rows) {
    const bars = Object.entries(figures).filter(([, figure]) => Number.isFinite(figure));
    const largest = Math.max(...bars.map(([, figure]) => figure));
    parts.push(`<text x="12" y="${(y += GAP) - 8}" font-weight="bold">${title}</text>`);
    for (const [name, figure] of bars) {
      const length = Math.max(1, Math.round((LONGEST * figure) / largest));
      parts.push(`<text x="12" y="${y + 13}">${name}</text>`
        + `<rect x="${LEFT}" y="${y}" width="${length}" height="${BAR - 4}" fill="${COLOURS[name]}"/>`
        + `<text x="${LEFT + length + 6}" y="${y + 13}">${format(figure)} ${unit}</text>`);
      y += BAR;
    }
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y + 12}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
${parts.join('\n')}
</svg>
`;
}
