import { Effect } from "effect";
import { vi } from "vitest";
import { exitCodeOf } from "../../cli/program.js";
import { RECALLGATE } from "../../cli/recallgate.js";

const oneAtATime = Effect.unsafeMakeSemaphore(1).withPermits(1);

const capture = (stream: NodeJS.WriteStream) => {
  const pieces: string[] = [];
  const spy = vi.spyOn(stream, "write").mockImplementation((text, done) => {
    pieces.push(text);
    done?.();
    return true;
  });
  return () => {
    spy.mockRestore();
    return pieces.join("");
  };
};

const runHere = async (args: string[], cwd: string, env: Record<string, string>) => {
  const [folder, before] = [process.cwd(), { ...process.env }];
  process.chdir(cwd);
  Object.assign(process.env, env);
  const captures = [process.stdout, process.stderr].map(capture);
  const code = await Effect.runPromise(exitCodeOf(RECALLGATE, args));
  const [stdout, stderr] = captures.map((end) => end());
  for (const name of Object.keys(env)) {
    if (name in before) process.env[name] = before[name];
    else delete process.env[name];
  }
  process.chdir(folder);
  return { code, stdout, stderr, json: () => JSON.parse(stdout) };
};

/**
 * A command line, run in this process, which spares the start of the executable. Meanwhile it has the process's
 * streams, folder and environment. What tests signals, stdin, memory or the bundle itself belongs to `cli.ts`.
 */
export const recallgate = (args: string[], { cwd = process.cwd(), env = {} } = {}) =>
  Effect.runPromise(oneAtATime(Effect.promise(() => runHere(args, cwd, env))));
