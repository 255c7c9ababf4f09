/** The flag that names a cluster's database. */
import * as Options from "@effect/cli/Options";
import { Option, Redacted } from "effect";

export const clusterOption: Options.Options<Redacted.Redacted | undefined> = Options.text("cluster").pipe(
  Options.withPseudoName("URL"),
  Options.withDescription("Run on the workers of this postgres:// database. PGPASSWORD may hold its password"),
  Options.map(Redacted.make),
  Options.optional,
  Options.map(Option.getOrUndefined),
);
