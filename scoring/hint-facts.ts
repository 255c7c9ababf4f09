/** What a hint's bytes show. This reads them as a model would get them, and shares no code with what writes them. */

export interface HintReading {
  /** How many blocks it opens. */
  readonly blocks: number;
  /** It is one block, with nothing outside it and nothing inside that reads as a tag. */
  readonly isSealed: boolean;
  /** Only a disclosure has one. */
  readonly locator: string | undefined;
  readonly warnsOutdated: boolean;
  /** Between the tags, unescaped and without the marks of a cut. */
  readonly body: string;
  readonly opening: string;
}

const BLOCK = /^(<archived-data(?: \w+="[^"<>\n]*")*>)\n([\s\S]*)\n<\/archived-data>$/;
export const MARKER_OPENING = '<archived-data note="seen earlier; search recallgate">';

const folded = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(/[\p{Default_Ignorable_Code_Point}\s]/gu, "")
    .toLowerCase();

export const readHint = (text: string): HintReading => {
  const [, opening = "", inside = text] = BLOCK.exec(text) ?? [];
  return {
    blocks: Math.max(1, folded(text).split("<archived-data").length - 1),
    isSealed: opening !== "" && !/<\/?(?:archived-data|system-reminder)/.test(folded(inside)),
    locator: / recall="(\w+)"/.exec(opening)?.[1],
    warnsOutdated: opening.includes("may be outdated"),
    body: inside
      .replace(/^…|…$/g, "")
      .replace(/&lt;|&#(\d+);/g, (_, code: string | undefined) => String.fromCodePoint(Number(code ?? 60))),
    opening,
  };
};

/** The parts of a marker that are neither its fixed opening nor a phrase of the message, letter for letter. */
export const foreignParts = ({ opening, body }: HintReading, message: string): number =>
  Number(opening !== MARKER_OPENING) + body.split("\n").filter((phrase) => !message.includes(phrase)).length;
