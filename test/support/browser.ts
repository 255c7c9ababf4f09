import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const named = process.env.RECALLGATE_TEST_CHROMIUM;
const onPath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
  .find((path) => existsSync(path));

/** For `describe.skipIf(noChromium)`. Once its path is named, a missing browser fails the tests instead. */
export const noChromium = !named && onPath === undefined;

/** Playwright gives it an empty profile, and turns off its background traffic. */
export const startChromium = async () => {
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: named || onPath, args: ["--disable-gpu", "--disable-quic"] });
};
