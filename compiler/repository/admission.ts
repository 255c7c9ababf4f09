/** Which files the compiler does not read into a packet, by name and by content. */
import type { LeftOutReason } from "../../schemas/compiler/code.js";

export const LARGEST_FILE = 1024 * 1024;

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

const isPacked = (line: string): boolean =>
  line.length > LONG_LINE && line.replace(/[!-~]+/g, "").length < line.length * LEAST_GAPS;

export const refusedContent = (text: string): LeftOutReason | undefined => {
  if (text.includes("\0")) return "binary";
  if (PRIVATE_KEY.test(text)) return "secret";
  const packed = text.split("\n").reduce((sum, line) => sum + (isPacked(line) ? line.length : 0), 0);
  return packed > text.length / 2 ? "minified" : undefined;
};
