import { beforeAll, expect, it } from "vitest";
import { doc, idsOf, localArchive } from "../../support/archive.js";

/** A text, and queries for one of its words in another form or spelling. */
const TEXTS = [
  ["Вчера откатили миграцию базы", "миграция", "БАЗА"],
  ["Ёлки подорожали", "елка"],
  ["Сервер повернув помилку", "помилки"],
  ["Διορθώσαμε τα σφάλματα της ΟΔΟΣ", "σφαλμα", "οδοσ"],
  ["تَحْدِيث الأنظمة", "التحديثات", "الانظمه"],
  ["שָׁלוֹם", "שלום"],
  ["किताबें मेज़ पर हैं", "किताब"],
  ["Verbindungen fehlgeschlagen", "Verbindung"],
  ["Die Häuser an der Straße", "Haus", "STRASSE", "hauser"],
  ["migraciones pendientes", "migración", "migracion"],
  ["Nous avons corrigé les journaux du serveur", "journal", "corriger"],
  ["IŞIK sunucuları", "ışık", "sunucu"],
  ["Anslutningarna bröts", "anslutning"],
  ["Tietokannassa on virhe", "tietokanta", "virheet"],
  ["Ærøskøbing", "aeroskobing"],
  ["błąd połączenia, lỗi đăng nhập", "polaczenia", "dang"],
];
const LONG = `${"Wir haben das gestern mit dem Team besprochen und sind uns nicht einig geworden. ".repeat(8)}Dann waren die Rechnungen weg.`;

let archive: Awaited<ReturnType<typeof localArchive>>;
const search = (query) => archive.search({ query });
beforeAll(async () => {
  archive = await localArchive();
  const english = [
    "the moth is in the modem",
    "the mode of the pool",
    "we fixed the pool",
    "red lint",
    "redis kubectl",
  ];
  const others = ["コーヒーのカス", "Was ist denn mit der Sache", "Der Pool"];
  await archive.put(
    [...TEXTS.map(([text]) => text), ...english, ...others, LONG].map((text) => doc(text.slice(0, 60), text)),
  );
});

it.each(TEXTS)("finds %s", async (text, ...queries) => {
  for (const query of queries) expect(idsOf(await search(query))[0], query).toBe(text);
});

it("tells the language of a long text by its stop words, and shows the other form", async () => {
  expect((await search("Rechnung")).hits).toMatchObject([{ snippet: expect.stringContaining("Rechnungen") }]);
});

it.each([
  ["modes", ["the mode of the pool"]],
  ["red", ["red lint"]],
  ["line", []],
  ["ガズ", []],
])("takes no other word for %s", async (query, ids) => {
  expect(idsOf(await search(query))).toEqual(ids);
});

it("lets the subject outweigh the stop words of the query's language", async () => {
  expect(idsOf(await search("ist denn etwas mit der Verbindung"))[0]).toBe("Verbindungen fehlgeschlagen");
});
