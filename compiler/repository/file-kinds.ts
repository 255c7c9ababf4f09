/**
 * Classifies files by name and content: those that the compiler never reads into a packet (secrets, binaries, minified
 * code), and the role that convention gives each of the others.
 */
import type { LeftOutReason } from "../../schemas/compiler/code.js";

const MEBIBYTE = 1024 * 1024;

export const isNotebook = (path: string): boolean => /\.ipynb$/i.test(path);

/** Each repeats all of a program's messages, so together they can be several times the size of its code. */
export const isTranslation = (path: string): boolean => /\.(pot?|xlf|xliff)$/i.test(path);

/** In bytes. Most of a notebook is its outputs, which are not read. */
export const largestFile = (path: string): number => (isNotebook(path) ? 16 : 1) * MEBIBYTE;

const SECRET_NAME = new RegExp(
  `(^|/)(${[
    String.raw`\.env(rc)?([._-][^/]*)?`,
    String.raw`[^/]*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(\.backup)?)`,
    "id_(rsa|dsa|ecdsa|ed25519)(_[^/.]*)?",
    String.raw`[._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|dev\.vars)|kubeconfig`,
    String.raw`\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|xml|txt|properties))?`,
    String.raw`\.(ssh|aws|gnupg|kube)/.*|\.docker/config\.json`,
  ].join("|")})$`,
  "i",
);
const TEMPLATE_NAME = /\.(example|sample|template|dist)$/i;
const MINIFIED_NAME = /[.-]min\.(m?js|css)$|\.(m?js|css)\.map$/i;

/** The marker and then key material, so that code which only looks for the marker stays in. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,24}PRIVATE KEY( BLOCK)?-----[\s\S]{0,200}?[A-Za-z0-9+/]{40}/;

const LONG_LINE = 1000;
/** Prose has long lines too, but about every sixth character of it is a space or outside ASCII. */
const LEAST_GAPS = 1 / 10;

export const refusedName = (path: string): LeftOutReason | undefined => {
  if (SECRET_NAME.test(path) && !TEMPLATE_NAME.test(path)) return "secret";
  return MINIFIED_NAME.test(path) ? "minified" : undefined;
};

const isPacked = (line: string): boolean => line.replace(/[!-~]+/g, "").length < line.length * LEAST_GAPS;

export const refusedContent = (text: string): LeftOutReason | undefined => {
  if (text.includes("\0")) return "binary";
  if (text.length > MEBIBYTE) return "huge";
  if (PRIVATE_KEY.test(text)) return "secret";
  let packed = 0;
  for (let start = 0, end = 0; start < text.length; start = end + 1) {
    end = text.indexOf("\n", start);
    if (end < 0) end = text.length;
    if (end - start > LONG_LINE && isPacked(text.slice(start, end))) packed += end - start;
  }
  return packed > text.length / 2 ? "minified" : undefined;
};

export type Role = "source" | "test" | "example" | "generated" | "document" | "other";

const CODE =
  /\.([cm]?[jt]sx?|py[ix]?|ipynb|go|rs|java|kts?|scala|groovy|swift|mm?|c|h|[ch](c|h|pp|xx|\+\+)|inl|[it]pp|cs|fs|rb|rake|php|lua|pl|pm|r|jl|dart|exs?|erl|hs|ml|clj|zig|sql|proto|graphql|sh|bash|ps1|vue|svelte|astro|s?css|less|tf)$/i;
const PROSE = /\.(mdx?|rst|txt|adoc|org|pot?)$|(^|\/)(README|CHANGE(S|LOG)|HISTORY|NEWS|LICEN[CS]E|AUTHORS)[^/.]*$/i;
const TEST_FOLDER =
  /(^|\/)(tests?|__tests__|__mocks__|__snapshots__|specs?|e2e|testdata|fixtures|[\w.]+\.(unit|integration)?tests?)\//i;
/** Deeper down, a folder of this name holds a library's support for testing. */
const TOP_TEST_FOLDER = /^testing\//;
const TEST_NAME = /(^|\/)(test_[^/]*|conftest\.py|tests?\.\w+)$|[._-](tests?|spec)\.\w+$|[a-z](Tests?|IT)\.\w+$/;
const EXAMPLE = /(^|\/)(examples?|samples?|demos?|bench(es|marks?)?|docs?|website)\//i;
/** Package names such as `com.example` and `org.demo` say nothing about a file's role. */
const PACKAGE_FOLDERS = /(?<=(^|\/)src\/\w+\/(java|kotlin|scala)\/).*\//;
const GENERATED =
  /(^|\/)(_?vendor(ed)?|third[_-]?party|node_modules|dist|generated)\/|(\.lock|-lock\.\w+|go\.sum|\.snap|\.pb\.go|_pb2\.py)$/i;

export const isCode = (path: string): boolean => CODE.test(path);

export const roleOf = (path: string, generated: boolean): Role => {
  const place = path.replace(PACKAGE_FOLDERS, "");
  if (generated || GENERATED.test(place)) return "generated";
  if (TEST_FOLDER.test(place) || TOP_TEST_FOLDER.test(place) || TEST_NAME.test(place)) return "test";
  if (PROSE.test(place)) return "document";
  if (EXAMPLE.test(place)) return "example";
  return isCode(place) ? "source" : "other";
};
