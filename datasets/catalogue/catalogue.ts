/** The public data sets that have a name: who made each, under which licence, and where it is published. */

export interface Download {
  readonly url: string;
  /** The MD5 that the publisher lists. */
  readonly md5?: string;
}

export interface CatalogueEntry {
  readonly name: string;
  readonly title: string;
  readonly credit: string;
  readonly licence: string;
  /** As `Dataset.format` says it, or `tasks`. */
  readonly format: "locomo" | "longmemeval" | "beir" | "coding-history" | "swe-contextbench" | "tasks";
  readonly downloads: ReadonlyArray<Download>;
  /** What else a file or a folder that holds it is usually called. */
  readonly aliases?: ReadonlyArray<string>;
}

const BEIR = "https://public.ukp.informatik.tu-darmstadt.de/thakur/BEIR/datasets";
const HUGGING_FACE = "https://huggingface.co/datasets";
const PUBLISHERS_TERMS = "Its own publisher's; BEIR grants none";

const beir = (name: string, title: string, md5: string, licence: string = PUBLISHERS_TERMS): CatalogueEntry => ({
  name,
  title: `${title} (BEIR)`,
  credit: `${title}'s authors, as prepared for BEIR (Thakur et al., 2021)`,
  licence,
  format: "beir",
  downloads: [{ url: `${BEIR}/${name}.zip`, md5 }],
});

export const CATALOGUE: ReadonlyArray<CatalogueEntry> = [
  {
    name: "coding-history",
    title: "Questions about real coding sessions",
    credit: "Sessions from entireio/cli; the questions and labels are model-written and model-labelled",
    licence: "MIT",
    format: "coding-history",
    downloads: [],
  },
  {
    name: "swe-contextbench",
    title: "SWE-ContextBench Lite",
    credit: "SWE-ContextBench (arXiv 2602.08316)",
    licence: "Its repository has no licence file; do not pass it on",
    format: "swe-contextbench",
    downloads: [
      { url: `${HUGGING_FACE}/jiayuanz3/SWEContextBench/resolve/main/data/SWEContextBench_Relationship.parquet` },
    ],
  },
  {
    name: "longmemeval",
    title: "LongMemEval-S",
    credit: "Wu et al., ICLR 2025",
    licence: "MIT",
    format: "longmemeval",
    downloads: [{ url: `${HUGGING_FACE}/xiaowu0162/longmemeval-cleaned/resolve/main/longmemeval_s_cleaned.json` }],
    aliases: ["longmemeval-s", "longmemeval_s", "longmemeval_s_cleaned"],
  },
  {
    name: "locomo",
    title: "LoCoMo",
    credit: "Maharana et al., ACL 2024",
    licence: "CC BY-NC 4.0",
    format: "locomo",
    downloads: [{ url: "https://raw.githubusercontent.com/snap-research/locomo/main/data/locomo10.json" }],
    aliases: ["locomo10"],
  },
  {
    name: "swe-bench",
    title: "SWE-bench Lite and Multilingual",
    credit: "SWE-bench's authors, from merged fixes",
    licence: "Issues and code belong to their projects",
    format: "tasks",
    downloads: ["princeton-nlp/SWE-bench_Lite", "SWE-bench/SWE-bench_Multilingual"].map((name) => ({
      url: `${HUGGING_FACE}/${name}/resolve/main/data/test-00000-of-00001.parquet`,
    })),
    aliases: ["swebench", "repo-tasks"],
  },
  beir("scifact", "SciFact", "5f7d1de60b170fc8027bb7898e2efca1", "CC BY 4.0 (claims), ODC-By 1.0 (abstracts)"),
  beir("nfcorpus", "NFCorpus", "a89dba18a62ef92f7d323ec890a0d38d"),
  beir("arguana", "ArguAna", "8ad3e3c2a5867cdced806d6503f29b99"),
  beir("scidocs", "SCIDOCS", "38121350fc3a4d2f48850f6aff52e4a9"),
  beir("fiqa", "FiQA-2018", "17918ed23cd04fb15047f73e6c3bd9d9"),
  beir("trec-covid", "TREC-COVID", "ce62140cb23feb9becf6270d0d1fe6d1"),
  beir("webis-touche2020", "Touché-2020", "46f650ba5a527fc69e0a6521c5a23563"),
  beir("quora", "Quora", "18fb154900ba42a600f84b839c173167"),
];

export const catalogueEntry = (given: string): CatalogueEntry | undefined =>
  CATALOGUE.find(({ name, aliases = [] }) => [name, ...aliases].includes(given.toLowerCase()));

export const commandToGet = (name: string): string => `recallgate datasets get ${name}`;
