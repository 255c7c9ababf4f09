import { execFileSync } from "node:child_process";

/** Tests start the real executables and the index worker, so the bundle must match the source. */
export default () => {
  execFileSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" });
};
