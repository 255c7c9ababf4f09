import { Effect, FastCheck } from "effect";
import { describe, expect, it } from "vitest";
import { defineCommand } from "../../cli/command.js";
import { jsonOption, outOption } from "../../cli/options.js";
import { Argument, Flag, integer, text } from "../../cli/parameters.js";
import { InputError } from "../../schemas/input-error.js";

const config = {
  query: Argument.required(text("QUERY"), ""),
  json: jsonOption,
  out: outOption,
  tag: Flag.repeated("tag", text("TAG"), ""),
  tap: Flag.repeated("tap", text("TAP"), ""),
  limit: Flag.withDefault("limit", integer("N"), "", 10),
};

const parse = async (args: string[]) => {
  let seen: unknown;
  const handler = (values) => Effect.sync(() => (seen = values));
  const command = defineCommand({ summary: "Finds", examples: ["find x"], config, handler });
  const outcome = await command.run("find", args).pipe(Effect.either, Effect.runPromise);
  return outcome._tag === "Left" ? outcome.left : seen;
};

describe("a command line", () => {
  it("gives the same values wherever the flags stand and however they are spelled", async () => {
    const value = FastCheck.oneof(
      FastCheck.constantFrom("no", "1", "true", "a=b", "x y", "a\nb", "-x", "-abc", "--help", "--a=b"),
      FastCheck.string({ minLength: 1 }).filter((text) => text === text.trim() && text !== "--"),
    );
    const order = FastCheck.shuffledSubarray([0, 1, 2, 3, 4, 5], { minLength: 6 });
    await FastCheck.assert(
      FastCheck.asyncProperty(
        value,
        value,
        value,
        order,
        FastCheck.boolean(),
        async (query, out, tag, order, joined) => {
          const flag = (name, text) => (joined || text.startsWith("--") ? [`${name}=${text}`] : [name, text]);
          const forced = query.startsWith("-");
          const parts = [
            forced ? [] : [query],
            ["--json"],
            flag("--out", out),
            flag("--tag", tag),
            flag("--tag", tag),
            flag("--tap", out),
          ];
          const args = [...order.flatMap((at) => parts[at]), ...(forced ? ["--", query] : [])];
          expect(await parse(args)).toEqual({ query, json: true, out, tag: [tag, tag], tap: [out], limit: 10 });
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });

  it("takes a negative number", async () => {
    expect(await parse(["x", "--limit", "-3"])).toMatchObject({ limit: -3, json: false, out: "out" });
  });

  it.each([
    [["--jsno", "x"], "unknown flag --jsno"],
    [["x", "--wizard"], "unknown flag --wizard"],
    [["x", "--out"], "--out needs a value"],
    [["x", "--out="], "--out needs a value"],
    [["x", "--out", "--json"], "--out needs a value"],
    [["x", "--json=no"], "--json takes no value"],
    [["x", "--out", "a", "--out", "b"], "--out is given more than once"],
    [["x", "--limit", "many"], "many"],
    [["x", "y"], 'unexpected argument "y"'],
    [[], "QUERY is missing"],
  ])("refuses %j", async (args, message) => {
    const error = await parse(args);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  });
});
