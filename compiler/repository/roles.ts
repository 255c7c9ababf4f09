/** What a file is for, by the conventions that its path follows. */

export type Role = "source" | "test" | "example" | "generated" | "document" | "other";

const CODE =
  /\.([cm]?[jt]sx?|py[ix]?|go|rs|java|kts?|scala|groovy|swift|mm?|c|h|[ch](c|h|pp|xx)|cs|fs|rb|php|lua|pl|pm|r|jl|dart|exs?|erl|hs|ml|clj|zig|sql|proto|graphql|sh|bash|ps1|vue|svelte|astro|s?css|less|tf)$/i;
const PROSE = /\.(mdx?|rst|txt|adoc|org|pot?)$|(^|\/)(README|CHANGE(S|LOG)|HISTORY|NEWS|LICEN[CS]E|AUTHORS)[^/.]*$/i;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|__mocks__|__snapshots__|specs?|e2e|testdata|fixtures)\//i;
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
