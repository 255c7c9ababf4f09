/** A leaderboard as Markdown and as one HTML file, from the same sections. Our losses come before the standings. */
import { Array as Arrays } from "effect";
import type { Leaderboard, League, Standing } from "../schemas/evaluation/leaderboard.js";
import { SIGNIFICANCE } from "../scoring/paired.js";
import { type Content, markup } from "./markup.js";
import { STYLE, textTable } from "./page/parts.js";
import { grid, inert } from "./summary.js";
import { amount, counting, type TextTable } from "./text.js";

/** A string is a paragraph of our own words. `quoted` is a paragraph with anyone's. */
type Block = string | { readonly quoted: string } | TextTable;

interface Section {
  readonly title: string;
  readonly blocks: ReadonlyArray<Block>;
}

const share = (value: number | undefined): string => value?.toFixed(3) ?? "-";

const signedShare = (value: number): string => (Number(share(value)) > 0 ? "+" : "") + share(Number(share(value)));

const rounded = (value: number | null | undefined): string =>
  typeof value === "number" ? amount(Number(value.toPrecision(2))) : "-";

interface Cost {
  readonly name: string;
  readonly of: (standing: Standing) => number | null | undefined;
}

const LOAD: Cost = { name: "load s", of: ({ loadMs }) => loadMs && loadMs / 1000 };

const COSTS: ReadonlyArray<Cost> = [
  { name: "p50 ms", of: ({ metrics }) => metrics["latency-p50-ms"] },
  { name: "p95 ms", of: ({ metrics }) => metrics["latency-p95-ms"] },
  LOAD,
  { name: "disk MiB", of: ({ diskBytes }) => diskBytes && diskBytes / 2 ** 20 },
];

const costText = (cost: Cost, standing: Standing): string =>
  rounded(cost.of(standing)) + (cost === LOAD && standing.loadSavedMs > 0 ? " (cached)" : "");

const nameOf = ({ dataset: { name, sample } }: League): string => (sample ? `${name}, sample of ${sample.size}` : name);

/** The rows that `of` gives for each league, from our standing and those of the others. */
const rowsAgainst = (
  leagues: ReadonlyArray<League>,
  of: (league: League, ours: Standing, others: ReadonlyArray<Standing>) => TextTable["rows"],
): TextTable["rows"] =>
  leagues.flatMap((league) => {
    const [others, [ours]] = Arrays.partition(league.standings, ({ backend }) => backend === league.ours);
    return ours ? of(league, ours, others) : [];
  });

const qualityLosses = (leagues: ReadonlyArray<League>): TextTable => ({
  header: ["data set", "metric", "ours", "better, beyond chance", "better, but not proven"],
  rows: rowsAgainst(leagues, (league, ours, others) =>
    league.metrics.flatMap((metric) => {
      const value = ({ metrics }: Standing): number => metrics[metric] ?? 0;
      const ahead = others.filter((other) => value(other) > value(ours) + 1e-9).sort((a, b) => value(b) - value(a));
      const [unproven, proven] = Arrays.partition(ahead, ({ lead }) => (lead[metric]?.p ?? 1) < SIGNIFICANCE);
      const listed = (some: ReadonlyArray<Standing>): string =>
        some.map((other) => `${other.backend} ${share(value(other))}`).join(", ") || "-";
      const row = [nameOf(league), metric, `${ours.backend} ${share(value(ours))}`, listed(proven), listed(unproven)];
      return ahead.length > 0 ? [row] : [];
    }),
  ),
});

const costLosses = (leagues: ReadonlyArray<League>): TextTable => ({
  header: ["data set", "cost", "ours", "less"],
  rows: rowsAgainst(leagues, (league, ours, others) =>
    COSTS.flatMap((cost) => {
      const value = (standing: Standing): number => Number(cost.of(standing)?.toPrecision(2) ?? Number.NaN);
      const cheaper = others.filter((other) => value(other) < value(ours)).sort((a, b) => value(a) - value(b));
      const [own, ...rest] = [ours, ...cheaper].map((standing) => `${standing.backend} ${costText(cost, standing)}`);
      const where = [nameOf(league), ...league.labels].join(", ");
      return own && rest.length > 0 ? [[where, cost.name, own, rest.join(", ")]] : [];
    }),
  ),
});

const lossSection = ({ leagues }: Leaderboard): Section => {
  const [quality, costs] = [qualityLosses(leagues), costLosses(leagues)];
  return {
    title: `Where ${Arrays.dedupe(leagues.map(({ ours }) => ours)).join(" or ")} loses`,
    blocks: [
      ...(quality.rows.length > 0
        ? ["These backends score higher.", quality]
        : ["No backend scores higher on any metric shown."]),
      ...(costs.rows.length > 0 ? ["These are faster or smaller.", costs] : ["No backend is faster or smaller."]),
    ],
  };
};

const leadText = (lead: Standing["lead"][string] | undefined): string => {
  if (lead === undefined) return "-";
  const interval = lead.interval ? ` (${lead.interval.map(signedShare).join(" to ")})` : "";
  const proven = (lead.p ?? 1) < SIGNIFICANCE ? (lead.difference < 0 ? " loss" : " win") : "";
  return signedShare(lead.difference) + interval + proven;
};

const leagueSection = (league: League): Section => {
  const { dataset, ours, metrics, standings, labels, notes } = league;
  const others = standings.filter(({ backend }) => backend !== ours);
  const facts = [
    `${counting(dataset.cases, "case")}${dataset.sample ? `, drawn with seed ${dataset.sample.seed}` : ""}`,
    ...(dataset.documents > 0 ? [counting(dataset.documents, "document")] : []),
    `fingerprint ${dataset.fingerprint.slice(0, 12)}`,
    ...labels,
  ];
  const table = {
    header: ["backend", ...metrics, ...COSTS.map(({ name }) => name), "errors"],
    rows: standings.map((standing) => [
      standing.backend,
      ...metrics.map((metric) => share(standing.metrics[metric])),
      ...COSTS.map((cost) => costText(cost, standing)),
      amount(standing.errors),
    ]),
  };
  const leads = {
    header: [`${ours} minus`, ...metrics],
    rows: others.map(({ backend, lead }) => [backend, ...metrics.map((metric) => leadText(lead[metric]))]),
  };
  return {
    title: nameOf(league),
    blocks: [
      { quoted: `${facts.join("; ")}.` },
      table,
      ...(others.length > 0 ? [leads] : []),
      ...notes.map((note) => ({ quoted: `Not compared: ${note}.` })),
    ],
  };
};

const methodSection = ({ leagues, machines }: Leaderboard): Section => {
  const standings = leagues.flatMap((league) => league.standings);
  const versions = Arrays.dedupeWith(standings, (a, b) => a.backend === b.backend && a.version === b.version);
  const cached =
    'A load marked "cached" is an estimate: the time that it took with a cache of embeddings, plus the CPU time that computing them had taken.';
  return {
    title: "Method",
    blocks: [
      `A difference is the mean over paired cases, with its 95% interval. "Win", "loss" and "beyond chance" mean p < ${SIGNIFICANCE} in a randomisation test, with no correction for the number of comparisons. A case that erred scores zero, and is left out of the pairs.`,
      "Latency is that of one search for 100 hits, as the harness sees it: through a socket for the archive, a pipe for an outside backend, and in process for SQLite. Load is the time until all documents are searchable, and disk the size of the closed store. Each comes from one run.",
      ...(standings.some(({ loadSavedMs }) => loadSavedMs > 0) ? [cached] : []),
      {
        header: ["backend", "version"],
        rows: versions.map(({ backend, version }) => [backend, version ?? "none given"]).sort(),
      },
      ...machines.map(({ cpu, cores, memoryBytes, filesystem, os }) => ({
        quoted: `Machine: ${cpu}, ${counting(cores, "core")}, ${Math.round(memoryBytes / 2 ** 30)} GiB, ${filesystem}, ${os}.`,
      })),
    ],
  };
};

const sectionsOf = (board: Leaderboard): ReadonlyArray<Section> => [
  lossSection(board),
  ...board.leagues.map(leagueSection),
  methodSection(board),
];

export const lossTable = ({ leagues }: Leaderboard): TextTable => qualityLosses(leagues);

/** `notes` are paragraphs that open the page. */
export const leaderboardMarkdown = (board: Leaderboard, notes: ReadonlyArray<string>): string => {
  const drawn = (block: Block): string => {
    if (typeof block === "string") return block;
    return "quoted" in block ? inert(block.quoted) : grid(block, block.rows.length);
  };
  const sections = sectionsOf(board).flatMap(({ title, blocks }) => [`## ${inert(title)}`, ...blocks.map(drawn)]);
  return `${["# Leaderboard", ...notes.map(inert), ...sections].join("\n\n")}\n`;
};

export const leaderboardPage = (board: Leaderboard, notes: ReadonlyArray<string>): string => {
  const drawn = (block: Block): Content => {
    if (typeof block === "string" || "quoted" in block)
      return markup`<p class="note">${typeof block === "string" ? block : block.quoted}</p>\n`;
    return markup`<div class="card">${textTable(block)}</div>\n`;
  };
  const sections = sectionsOf(board);
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>recallgate leaderboard</title>
<style>${STYLE}</style>
<header><p><b>recallgate</b><span class="badge">leaderboard</span></p></header>
<main>
<h1>Leaderboard</h1>
${notes.map((quoted) => drawn({ quoted }))}
<nav>${sections.map(({ title }, at) => markup`<a href="#part-${at}">${title}</a>`)}</nav>
${sections.map(({ title, blocks }, at) => markup`<section id="part-${at}"><h2>${title}</h2>\n${blocks.map(drawn)}</section>\n`)}
</main>
</html>
`.source;
};
