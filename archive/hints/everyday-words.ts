/**
 * English words that say little about a message's subject. A small archive cannot tell that "test" is common and
 * "ledger" is not, so this list is the prior that its counts lack.
 */
import { isStopWord } from "../../text/stop-words.js";
import { wordTerms } from "../../text/words.js";

const listed = (words: string): ReadonlyArray<string> => words.trim().split(/\s+/);

/** They frame a question or place it in time, and the answer has no reason to repeat them. */
const FRAMING = listed(`
  remind remember recall forget earlier previously previous ago last originally already again back once ever yet still
  now currently current today yesterday anymore recently before after since time moment right decide decision agree
  settle conclude conclusion discuss discussion mention say tell talk explain ask choose pick go come end turn figure
  find think know happen reason please thanks hey ok okay yes no not exactly actually really maybe anyway quick
  question kind type sort thing something anything someone somebody anyone one up out over off get give make let
  don didn doesn isn wasn aren weren haven hasn won couldn wouldn shouldn whether many much long way behind
  explanation diagnosis culprit verdict dig investigate whoever whatever whichever wherever`);

const EVERYDAY = listed(`
  able above access across action active add address agent all allow almost along always another answer api app apply
  approach area argument around array attempt available avoid away bad base bash basic begin below best better between
  big bit block body both bottom box branch break bring browser bug build button call case cause change check class
  clean clear cli click client close code color column command comment commit common compare complete component config
  configuration confirm consider content context continue copy correct count cover create custom data day debug default
  define delete dependency describe description design detail dev diff different directly directory display doc
  document documentation done down during early easy edit either else empty enable enough ensure entire entry
  environment error even event every everything example exist expect extra fail failure false far fast feature feel few
  field file fill final fine finish first fix flag flow folder follow form format front full function general generate
  git github good great group half hand handle hard head header help helper here high hold hook hour html id idea
  implement implementation import important improve include index info information input inside install instead
  instruction interface issue item job js json keep key label land large later latest leave left less level library like
  limit line link lint list little live load local log logic look loop lot low main manual mark markdown master match
  md mean merge message method minute miss mode model module month more most move multiple name need never new next
  nice node normal note nothing npm number object old only open option order original other otherwise outcome output own
  package page parameter parse part pass path pattern people per place plan play point possible pr print problem
  process program project prompt proper provide public pull push put py python read readme ready real refactor
  reference release remove rename render replace repo report repository request require response rest result return
  review root rule run same save screen script search second section see seem select send separate server service
  session set setting setup short show side simple single size skip small source specific split src stage start state
  status step stop string structure stuff style suggest suite summary support sure switch system table take task team
  terminal test text through together tool top track tree true try ts two three under understand unit until update use
  user usual valid value variable verify version view wait want warning watch week well whole window within without
  word work world worth write wrong year`);

const keysOf = (words: ReadonlyArray<string>): ReadonlySet<string> =>
  new Set(words.flatMap((word) => wordTerms(word).keys));

const FRAMING_TERMS = keysOf(FRAMING);
const EVERYDAY_TERMS = keysOf(EVERYDAY);

export const LISTED_WORDS: ReadonlySet<string> = new Set([...FRAMING, ...EVERYDAY]);

/** "Reminded" is a form of "remind", but a "reminder" is a thing, though it has the same stem. */
const DERIVED = /(?:er|or|ment|al|ive)s?$/i;

export const isFraming = (word: string): boolean => {
  if (isStopWord(word)) return true;
  const isForm = word.length < 16 && (LISTED_WORDS.has(word.toLowerCase()) || !DERIVED.test(word));
  return isForm && FRAMING_TERMS.has(wordTerms(word).keys.join(" "));
};

export const isEverydayTerm = (term: string): boolean =>
  EVERYDAY_TERMS.has(term) || FRAMING_TERMS.has(term) || /^(?:[a-z]|\d\d?)$/.test(term);
