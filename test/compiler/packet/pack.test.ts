import { Effect, FastCheck } from "effect";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { beforeAll, expect, it } from "vitest";
import { newCompiler, repository, run, SHOP, write } from "../../support/repositories.js";

const task = "The discount is missing from the total";
const compiler = newCompiler();
const count = (text: string) => countTokens(text, { disallowedSpecial: new Set() });
const long = `def discount_table():\n${Array.from({ length: 150 }, (_, at) => `    rate_${at} = "🎉 折扣 ${at}"\n`).join("")}`;
const files = { ...SHOP, "src/rates.py": long, "src/marker.py": 'discount = "<|endoftext|>"\n# ```\n' };
let repo: string;

beforeAll(async () => {
  repo = await repository(files);
  await run(compiler.addMemory({ repo, text: "A discount is in cents 🎉", evidence: ["src/cart.ts#total"] }));
});

it("never exceeds its budget, and says where all that it shows comes from", async () => {
  const budgets = [
    0,
    1,
    50,
    1024,
    ...FastCheck.sample(FastCheck.integer({ min: 2, max: 900 }), { seed: 7, numRuns: 16 }),
  ];
  for (const budget of budgets) {
    const { text, tokens, fragments } = await run(compiler.compile({ repo, task, budget }));
    expect(tokens.used).toBe(count(text));
    expect(tokens.used).toBeLessThanOrEqual(budget);
    expect(text.isWellFormed()).toBe(true);
    if (budget >= 50) expect(text).toMatch(/^# shop @ [0-9a-f]{12} \(clean\)\n.*src\/cart\.ts/s);
    for (const { path, lines, hash } of fragments)
      expect(text).toMatch(new RegExp(`${path}:${lines.join("-")} .*#${hash.slice(0, 8)}`));
  }
});

it("counts the end-of-text marker as text, and fences code that holds a fence", async () => {
  const { text } = await run(compiler.compile({ repo, task: "discount <|endoftext|>" }));
  expect(text).toContain('discount = "<|endoftext|>"');
  expect(text).toContain('````\ndiscount = "<|endoftext|>"\n# ```\n````');
});

it("goes from a map to signatures to bodies as the budget grows", async () => {
  const sales = [1, 2, 3, 4, 5, 6].map(
    (at) => `def missing_discount_${at}():\n${"    total = total + 1\n".repeat(25)}`,
  );
  const repo = await repository({ ...SHOP, "src/sale.py": sales.join("") });
  const details = async (budget: number) => (await run(compiler.compile({ repo, task, budget }))).fragments;
  expect(await details(50)).toEqual([]);
  expect(await details(600)).toContainEqual(expect.objectContaining({ detail: "signature" }));
  expect(await details(8000)).toContainEqual(expect.objectContaining({ lines: [1, 156], detail: "body" }));
});

it("shows every line of a long symbol exactly once over its pages", async () => {
  const seen: number[] = [];
  let cursor: string | null = null;
  do {
    const page = await run(compiler.compile({ repo, task, budget: 700, cursor }));
    for (const { path, lines, detail } of page.fragments) {
      if (path === "src/rates.py" && detail !== "signature")
        for (let line = lines[0]; line <= lines[1]; line++) seen.push(line);
    }
    cursor = page.cursor;
    expect(page.text.includes(`cursor ${cursor}`)).toBe(cursor !== null);
  } while (cursor !== null);
  expect(seen.sort((a, b) => a - b)).toEqual(Array.from({ length: 151 }, (_, at) => at + 1));
});

it("refuses a cursor that is unknown, of another task, or outrun by a new relevant file", async () => {
  const repo = await repository(files);
  const { cursor } = await run(compiler.compile({ repo, task, budget: 300 }));
  const refusal = async (request: object) =>
    (await run(Effect.flip(compiler.compile({ repo, task, cursor, ...request })))).message;
  expect(await refusal({ cursor: "../x" })).toContain("not known");
  expect(await refusal({ task: "Send mail" })).toContain("another task");
  await write(repo, { "src/discount.ts": "export const missingDiscount = 1;\n" });
  expect(await refusal({})).toContain("stale, because src/discount.ts has changed");
});

it("holds the rare type that the task's file imports, although 200 files import a helper", async () => {
  const users = Array.from({ length: 200 }, (_, at) => [
    `src/user${at}.ts`,
    `import { log } from "./log";\nexport const user${at} = () => log("total");\n`,
  ]);
  const repo = await repository({
    ...Object.fromEntries(users),
    "src/log.ts": "export const log = (text: string) => console.log(text);\n",
    "src/zq.ts": "export interface Voucher {\n  cents: number;\n}\n",
    "src/cart.ts":
      'import { log } from "./log";\nimport type { Voucher } from "./zq";\nexport const total = (discount: Voucher) => log(discount);\n',
  });
  const { fragments } = await run(compiler.compile({ repo, task, budget: 500 }));
  expect(fragments).toContainEqual(expect.objectContaining({ symbol: "Voucher", dependency: true }));
});

it("shows the matching part of a long function, under its signature", async () => {
  const steps = Array.from({ length: 300 }, (_, at) => `    step_${at} = work(step_${at - 1})\n`);
  steps[200] = "    total -= discount\n";
  const repo = await repository({ "long.py": `def checkout(cart):\n    """Takes the money."""\n${steps.join("")}` });
  const { text, fragments } = await run(compiler.compile({ repo, task, budget: 600 }));
  expect(fragments).toContainEqual(expect.objectContaining({ symbol: "checkout", detail: "excerpt" }));
  for (const part of ['def checkout(cart):\n    """Takes the money."""', "total -= discount"])
    expect(text).toContain(part);
});

it("takes secrets out of code, and leaves the code that handles them", async () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const code = `def total(discount, password):\n    login(password=password)\n    return fetch("${token}")\n`;
  const packet = await run(compiler.compile({ repo: await repository({ "a.py": code }), task }));
  expect(JSON.stringify(packet)).not.toContain(token);
  expect(packet.text).toMatch(/\(redacted\)\n.*login\(password=password\)\n +return fetch\("\[redacted:\w+\]"\)/s);
  expect(packet.fragments).toMatchObject([{ lines: [1, 3], redacted: true }]);
});
