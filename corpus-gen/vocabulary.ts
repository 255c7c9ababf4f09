/** The words of generated text, commonest first: everyday programming words, then coined ones without end. */
import { itemAt, type Random, times } from "./random.js";

export const words = (text: string): ReadonlyArray<string> => text.trim().split(/\s+/);

export const NOUNS = words(`
  file test error value type name data config path user message function result session request line code state list
  response key event client server index query build module cache field string table token command method change
  context option handler service version output input model schema log branch commit record entry item node page
  status task job queue worker buffer stream batch column row header payload route component view hook filter parser
  format source target package dependency script timeout limit count size offset cursor range window store account
  order invoice payment customer product cart price address email password role permission policy rule template
  layout theme style button dialog form panel menu image upload report metric trace span alert channel topic
  connection socket pool lock transaction migration snapshot backup replica shard partition segment block chunk
  checksum signature certificate secret credential scope tenant workspace folder document comment label tag group
  member profile setting preference flag feature release artifact pipeline stage runner container cluster region
  bucket volume network proxy gateway endpoint adapter provider registry factory builder wrapper plugin extension
  fixture mock assertion coverage benchmark sample threshold budget quota interval schedule timer clock deadline
  attempt failure warning exception callback promise listener observer subscription notification webhook digest
  summary preview draft revision history timeline chart graph edge tree leaf parent child root prefix suffix pattern
  locale currency amount balance ledger refund discount coupon shipment warehouse inventory supplier contract
  manifest bundle asset font icon viewport canvas frame layer cookie origin domain host port protocol packet
  encoder decoder scanner compiler symbol scheduler dispatcher resolver validator serializer iterator allocator
  thread process signal heartbeat lease leader follower checkpoint journal archive mirror patch conflict baseline
  receipt voucher calendar reminder invitation attachment mailbox recipient sender feed bookmark playlist catalog
  category variant attribute property argument parameter constant expression statement operator boundary capacity
  latency throughput priority weight score ranking estimate forecast audit consent identity device sensor firmware
`);

export const VERBS = words(`
  get add check update use run read create set fix remove write load parse return find build handle call send test
  validate render fetch save delete open close start stop move rename merge split sort filter format convert resolve
  apply reset retry skip wrap extract replace import export register publish subscribe encode decode compute
  normalize serialize flush sync refresh restore cancel schedule dispatch collect compare verify inspect track
  mount attach detach acquire release append insert select scan match emit drain rotate prune expand collapse
  migrate deploy install configure enable disable prepare finalize reject accept approve clone copy compress
  encrypt sign redact throttle measure sample reconcile allocate reserve revoke hydrate invalidate traverse
`);

export const ADJECTIVES = words(`
  new current same existing empty default missing first last old invalid local next full main single public valid
  remote internal optional active pending shared raw stale unused duplicate nested global temporary latest original
  custom required expected unknown broken slow large small partial final initial previous separate explicit hidden
  cached failed expired locked private static dynamic strict safe legacy primary secondary recursive concurrent
  deprecated redundant incremental immutable atomic flaky orphaned malformed truncated unsigned lazy idle upstream
`);

const ONSETS = words("b c d f g h j k l m n p r s t v w z br cl dr fl gr pl pr sh sp st th tr ch qu");
const RHYMES = words("a e i o u an en in on ar er or al el is um");
const SYLLABLES = ONSETS.flatMap((onset) => RHYMES.map((rhyme) => onset + rhyme));
const ENDINGS = ["", "", "", "t", "x", "d", "ic", "ment"];
/** Odd, so that multiplying by it permutes the syllables and neighbouring ranks do not look alike. */
const STRIDE = 197;

/** A pronounceable word for each rank. As in real text, rarer words are longer. */
export const coinedWord = (rank: number): string => {
  let word = "";
  let mixed = 0;
  for (let rest = rank + SYLLABLES.length; rest > 0; rest = Math.floor(rest / SYLLABLES.length)) {
    mixed = ((mixed + rest) * STRIDE) % SYLLABLES.length;
    word += itemAt(SYLLABLES, mixed);
  }
  return word + itemAt(ENDINGS, mixed % ENDINGS.length);
};

const JARGON = times(8000, coinedWord);
const RARE_WORDS = 4_000_000;

/** A noun by Zipf's law. The rare tail keeps the vocabulary growing however long the corpus is. */
export const anyNoun = (random: Random): string => {
  const draw = random.next();
  if (draw < 0.25) return random.favour(NOUNS);
  if (draw < 0.55) return random.pick(NOUNS);
  return draw < 0.97 ? random.favour(JARGON) : coinedWord(random.below(RARE_WORDS));
};

export const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
export const pascalCase = (parts: ReadonlyArray<string>): string => parts.map(capitalized).join("");
export const camelCase = ([first = "", ...rest]: ReadonlyArray<string>): string => first + pascalCase(rest);
export const snakeCase = (parts: ReadonlyArray<string>): string => parts.join("_");
