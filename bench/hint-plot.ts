/** The threshold sweep as an SVG picture. */

export interface Point {
  readonly threshold: number;
  /** The share of questions that got a disclosure from a gold document of their own project. */
  readonly gold: number;
  /** The share that got any hint from another project. */
  readonly stray: number;
  readonly precision: number;
}

const MOST_STRAY = 0.3;
const MOST_GOLD = 0.6;

const x = (stray: number): number => Math.round(60 + (stray / MOST_STRAY) * 480);
const y = (gold: number): number => Math.round(320 - (gold / MOST_GOLD) * 300);
const percent = (share: number): string => `${Math.round(100 * share)}%`;
const steps = (most: number): ReadonlyArray<number> => Array.from({ length: 7 }, (_, step) => (step * most) / 6);

export const plotOf = (all: ReadonlyArray<Point>, chosen: number): string => {
  const points = all.filter(({ stray, gold }) => stray <= MOST_STRAY && gold <= MOST_GOLD);
  return [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 560 370" font-family="sans-serif" font-size="12">',
    "<title>Useful hints against false ones, by threshold</title>",
    '<rect width="560" height="370" fill="white"/>',
    ...steps(MOST_STRAY).map(
      (at) =>
        `<path d="M${x(at)} 20V320" stroke="#ddd"/><text x="${x(at)}" y="337" text-anchor="middle">${percent(at)}</text>`,
    ),
    ...steps(MOST_GOLD).map(
      (at) =>
        `<path d="M60 ${y(at)}H540" stroke="#ddd"/><text x="54" y="${y(at) + 4}" text-anchor="end">${percent(at)}</text>`,
    ),
    '<text x="300" y="360" text-anchor="middle">Any hint from another conversation</text>',
    '<text transform="translate(16 170) rotate(-90)" text-anchor="middle">Disclosure from a gold turn</text>',
    `<polyline points="${points.map(({ stray, gold }) => `${x(stray)},${y(gold)}`).join(" ")}" fill="none" stroke="#357"/>`,
    ...points.map(({ threshold, stray, gold }) => {
      const [radius, colour, label] = threshold === chosen ? [5, "#c30", " (default)"] : [2.5, "#357", ""];
      const dot = `<circle cx="${x(stray)}" cy="${y(gold)}" r="${radius}" fill="${colour}"/>`;
      return `${dot}<text x="${x(stray) + 8}" y="${y(gold) + 12}" fill="${colour}">${threshold}${label}</text>`;
    }),
    "</svg>\n",
  ].join("\n");
};
