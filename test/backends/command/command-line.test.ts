import { expect, it } from "vitest";
import { nameOfCommand, withoutArguments } from "../../../backends/command/command-line.js";

it.each([
  ["python3 examples/backend.py", "python3 examples/backend.py"],
  ['node "my dir/b.mjs" -v', 'node "my dir/b.mjs" -v'],
  [
    "TOKEN=hunter2 ./serve --key=hunter2 --pass 'a --b hunter2' hunter2 -phunter2",
    "TOKEN=… ./serve --key=… --pass … … …",
  ],
  ["deno https://me:hunter2@host/b.ts", "deno …"],
  ["\u001b[2J<b>\n$(cat x)", "… … …"],
])("names %j without its arguments", (command, name) => expect(nameOfCommand(command)).toBe(`cmd:${name}`));

it("hides arguments in what a backend printed", () => {
  expect(withoutArguments("b.py: bad key hunter2 at 5", "python3 b.py --key='hunter2' 5")).toBe("b.py: bad key … at 5");
});
