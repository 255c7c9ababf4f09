/** One call to a daemon that is running, for a process that cannot afford to load the client. */
import { once } from "node:events";
import { createConnection } from "node:net";
import { addressOf, checkFolder } from "./address.js";
import { encodeFrame, FrameReader, sendFrame } from "./frames.js";

/** Gives the reply's envelope, undecoded. Rejects if nothing listens, and has no time limit of its own. */
export const quickCall = async (store: string, method: string, request: unknown): Promise<unknown> => {
  const address = addressOf(store);
  checkFolder(address);
  const socket = createConnection(address);
  try {
    await once(socket, "connect");
    socket.on("error", () => socket.destroy());
    await sendFrame(socket, encodeFrame({ id: 1, method, request }));
    const reader = new FrameReader(socket);
    return (await reader.body(await reader.sizes())).message;
  } finally {
    socket.destroy();
  }
};
