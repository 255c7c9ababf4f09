/** The flags that the three commands share. */
import { resolve } from "node:path";
import { Effect, type Scope } from "effect";
import { socketDestination, storeDestination } from "../../api/migration.js";
import { defaultStore } from "../../api/settings.js";
import type { Destination } from "../../archive/migration/destination.js";
import { InputError } from "../../schemas/input-error.js";
import { optionalText, switchOption } from "../store-options.js";

export const destinationOptions = {
  store: optionalText("store", "DIR", "The archive's folder (default: RECALLGATE_STORE, else the data folder)"),
  socket: optionalText("socket", "PATH", "The socket of a running daemon, in place of --store"),
  project: optionalText("project", "NAME", "Has no effect: a migration moves every project"),
  json: switchOption("json", "Has no effect: the result is always one line of JSON"),
};

interface DestinationFlags {
  readonly store: string | undefined;
  readonly socket: string | undefined;
}

export const storeOf = ({ store }: DestinationFlags): string => (store === undefined ? defaultStore() : resolve(store));

export const destinationOf = (flags: DestinationFlags): Effect.Effect<Destination, InputError, Scope.Scope> => {
  if (flags.socket === undefined) return storeDestination(storeOf(flags));
  return flags.store === undefined
    ? socketDestination(flags.socket)
    : new InputError({ reason: "give --store or --socket, not both" });
};

export const countOf = (flag: string, given: string, most: number): Effect.Effect<number, InputError> =>
  /^\d+$/.test(given) && Number(given) >= 1 && Number(given) <= most
    ? Effect.succeed(Number(given))
    : new InputError({ reason: `${flag} takes a whole number from 1 to ${most}, not "${given}"` });
