/**
 * Which stretches of code to show. Each piece has a worth, the share of the task's changed lines that is expected in it,
 * and a cost in tokens. Neighbouring pieces share one label, so a run of them is cheaper than its parts.
 */

export interface Priced {
  readonly worth: number;
  readonly tokens: number;
  /** What the label and the fences cost, if a run starts here. */
  readonly labelTokens: number;
  /** It comes straight after the piece before it in the list. */
  readonly adjoins: boolean;
}

const costOf = (pieces: ReadonlyArray<Priced>, chosen: Uint8Array): number =>
  pieces.reduce(
    (sum, { tokens, labelTokens, adjoins }, at) =>
      chosen[at] ? sum + tokens + (adjoins && chosen[at - 1] ? 0 : labelTokens) : sum,
    0,
  );

/** The choice with the greatest worth less `price` for each token, by dynamic programming over the list. */
const bestAtPrice = (pieces: ReadonlyArray<Priced>, price: number): Uint8Array => {
  // For each piece, whether the one before it is taken in the best choice that takes this one, and that leaves it.
  const [beforeTaken, beforeLeft] = [new Uint8Array(pieces.length), new Uint8Array(pieces.length)];
  let [taking, leaving] = [Number.NEGATIVE_INFINITY, 0];
  pieces.forEach(({ worth, tokens, labelTokens, adjoins }, at) => {
    const continuing = taking - (adjoins ? 0 : price * labelTokens);
    const starting = leaving - price * labelTokens;
    beforeTaken[at] = Number(continuing > starting);
    beforeLeft[at] = Number(taking > leaving);
    leaving = Math.max(taking, leaving);
    taking = Math.max(continuing, starting) + worth - price * tokens;
  });
  const chosen = new Uint8Array(pieces.length);
  for (let at = pieces.length - 1, isTaken = Number(taking > leaving); at >= 0; at--) {
    chosen[at] = isTaken;
    isTaken = (isTaken ? beforeTaken : beforeLeft)[at] ?? 0;
  }
  return chosen;
};

/** The logarithms of the prices between which the search is made, and how often it halves that range. */
const SEARCH = { low: -60, high: 5, steps: 14 };

/**
 * The runs of pieces that are worth most within `room` tokens, or nearly: the best choice at the lowest price at which it
 * fits, and then whatever single pieces still do.
 */
export const selectRuns = <Piece extends Priced>(pieces: ReadonlyArray<Piece>, room: number): Array<Array<Piece>> => {
  let { low, high } = SEARCH;
  let chosen: Uint8Array = new Uint8Array(pieces.length);
  for (let step = 0; step < SEARCH.steps; step++) {
    const middle = (low + high) / 2;
    const tried = bestAtPrice(pieces, Math.exp(middle));
    if (costOf(pieces, tried) <= room) [high, chosen] = [middle, tried];
    else low = middle;
  }
  let left = room - costOf(pieces, chosen);
  const addedCost = ({ tokens, labelTokens, adjoins }: Priced, at: number): number => {
    const next = pieces[at + 1];
    return (
      tokens + (adjoins && chosen[at - 1] ? 0 : labelTokens) - (next?.adjoins && chosen[at + 1] ? next.labelTokens : 0)
    );
  };
  const rest = pieces
    .map((piece, at) => ({ piece, at, density: piece.worth / Math.max(1, addedCost(piece, at)) }))
    .filter(({ at }) => !chosen[at])
    .sort((a, b) => b.density - a.density);
  for (const { piece, at } of rest) {
    if (addedCost(piece, at) > left) continue;
    left -= addedCost(piece, at);
    chosen[at] = 1;
  }
  const runs: Array<Array<Piece>> = [];
  for (const [at, piece] of pieces.entries()) {
    if (!chosen[at]) continue;
    if (piece.adjoins && chosen[at - 1]) runs.at(-1)?.push(piece);
    else runs.push([piece]);
  }
  return runs;
};
