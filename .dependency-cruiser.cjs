// Imports point down these steps and never up. Folders on one step do not import each other.
const steps = [
  ["cli"],
  ["release", "viewer"],
  ["pipelines"],
  ["stages"],
  ["report"],
  ["datasets"],
  ["analysis"],
  ["backends", "scoring", "corpus-gen"],
  ["api"],
  ["archive", "compiler"],
  ["text"],
  ["schemas"],
];

const direction = steps.flatMap((step, level) =>
  step.map((folder) => {
    const notBelow = steps.slice(0, level + 1).flat();
    const forbidden = [...notBelow.filter((other) => other !== folder), "test", "fixtures"];
    return {
      name: `${folder}-imports-downwards`,
      severity: "error",
      from: { path: `^${folder}/` },
      to: { path: `^(${forbidden.join("|")})/` },
    };
  }),
);

module.exports = {
  forbidden: [
    ...direction,
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    {
      name: "store-knows-no-migration-or-index",
      severity: "error",
      from: { path: "^archive/store/" },
      to: { path: "^archive/(migration|index|search|hints)/" },
    },
    {
      name: "hints-use-only-the-public-search",
      severity: "error",
      from: { path: "^archive/hints/" },
      to: { path: "^archive/(index|search)/", pathNot: "^archive/search/search\\.ts$" },
    },
    {
      name: "only-frozen-hints-touch-the-store",
      severity: "error",
      from: { path: "^archive/hints/", pathNot: "^archive/hints/frozen\\.ts$" },
      to: { path: "^archive/(store|retention)/" },
    },
    {
      name: "hints-over-search-over-index",
      severity: "error",
      from: { path: "^archive/(index|search)/" },
      to: { path: "^archive/(hints|search)/", pathNot: "^archive/$1/" },
    },
    {
      name: "products-know-no-suite",
      severity: "error",
      from: { path: "^(archive|compiler|text)/" },
      to: { path: "^schemas/evaluation/" },
    },
  ],
  options: {
    includeOnly: `^(${[...steps.flat(), "test", "fixtures"].join("|")})/`,
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
