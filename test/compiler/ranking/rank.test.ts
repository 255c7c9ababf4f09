import { expect, it } from "vitest";
import { commit, gitIn, newCompiler, repository, run, SHOP } from "../../support/repositories.js";

const compiler = newCompiler();
const first = async (repo: string, task: string, commit?: string) =>
  (await run(compiler.compile({ repo, task, commit }))).files[0]?.path;

it("prefers source, unless the task names another file or only that one matches", async () => {
  const repo = await repository({
    ...SHOP,
    "test/cart.test.ts": "it('takes the discount from the total', () => total([], discount));\n",
    "ci.yml": "runner: ubuntu\nnode: 18\n",
  });
  expect(await first(repo, "The discount is missing from the total")).toBe("src/cart.ts");
  expect(await first(repo, "cart.test.ts does not check the discount of the total")).toBe("test/cart.test.ts");
  expect(await first(repo, "Upgrade node on the ubuntu runner, in total")).toBe("ci.yml");
});

it("follows a stack frame from another machine to its symbol", async () => {
  const twins = "def one():\n    return fail()\n\ndef two():\n    return fail()\n";
  const repo = await repository({ "app/a.py": twins, "app/b.py": twins });
  const { symbols } = await run(compiler.compile({ repo, task: 'It fails\n  File "C:\\site\\app\\b.py", line 5' }));
  expect(symbols[0]).toMatchObject({ path: "app/b.py", name: "two" });
});

it("learns from earlier commits, and never from later ones", async () => {
  const repo = await repository({ "a.py": "layout = 1\n", "b.py": "layout = 1\n", "c.py": "other = 1\n" });
  await commit(repo, { "c.py": "other = 2\n" }, "Tidy");
  const base = gitIn(repo, "rev-parse", "HEAD");
  await commit(repo, { "b.py": "layout = 2\n" }, "Stop the flicker");
  expect(await first(repo, "The layout flickers")).toBe("b.py");
  expect(await first(repo, "The layout flickers", base)).toBe("a.py");
});
