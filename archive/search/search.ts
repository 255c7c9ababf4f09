/** Search by words and literals. */
import { Effect } from "effect";
import type { StoreError } from "../../schemas/archive/errors.js";
import type { SearchRequest } from "../../schemas/archive/requests.js";
import type { SearchResult } from "../../schemas/archive/results.js";
import type { Parts } from "../parts.js";
import { Identity } from "../store/identity.js";
import { scoreOf } from "./candidate.js";
import { parseQuery } from "./query.js";
import { rank } from "./rank.js";
import { searching, toHit } from "./searching.js";

const DEFAULT_LIMIT = 10;

export const search = (request: SearchRequest): Effect.Effect<SearchResult, StoreError, Parts> =>
  searching(request, (searched) =>
    Effect.gen(function* () {
      const { signingKeys } = yield* Identity;
      const best = yield* rank(searched, parseQuery(request.query), request.limit ?? DEFAULT_LIMIT);
      return {
        hits: best.map((found) => ({
          ...toHit(signingKeys, found, scoreOf(found.candidate), found.snippet),
          ...(request.explain && { explain: found.candidate.parts }),
        })),
      };
    }),
  );
