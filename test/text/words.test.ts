import { describe, expect, it } from "vitest";
import { termsOf } from "../../text/words.js";

describe("termsOf", () => {
  it.each([
    ["parseConfig", ["pars", "config", "parseconfig"]],
    ["parse_config", ["pars", "config", "parseconfig"]],
    ["PARSE_CONFIG", ["pars", "config", "parseconfig"]],
    ["HTTPServer", ["http", "server", "httpserver"]],
    ["userIDs", ["user", "id", "userid"]],
    ["sha256", ["sha", "256", "sha256"]],
    ["built rebuilding", ["build", "rebuild"]],
    ["Café naïve ＡＢＣ", ["cafe", "naiv", "abc"]],
    ["3FA9C0B17e", ["3fa9c0b17e", "3fa9c0b"]],
    ["缓存parse", ["缓", "存", "缓存", "pars"]],
    ["STRAẞE Łódź ÆBLE Æble İı", ["strass", "lodz", "aebl", "aebl", "ii"]],
    ["ΟΔΌΣ οδός ёж", ["οδοσ", "οδοσ", "еж"]],
    ["йод їх ガ", ["йод", "їх", "ガ"]],
    ["ok—🚀", ["ok", "🚀"]],
    ["Привет मित्र", ["привет", "मित्र"]],
  ])("reads %s", (text, terms) => {
    expect(termsOf(text)).toEqual(terms);
  });
});
