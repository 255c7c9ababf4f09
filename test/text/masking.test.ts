import { expect, it } from "vitest";
import { MaskedMessage } from "../../text/masking.js";

const QUERY = "Where does Zoë keep the service key?";

it.each([
  [`no index for ${QUERY} here`, "no index for …? here"],
  [`GET /s?q=${encodeURIComponent(QUERY)} gave 503`, "GET /s?q=…%3F gave 503"],
  ["bad body q=where+does+Zo%C3%AB+keep", "bad body q=…"],
  ['cannot read {"q": "does Zo\\u00eb\\nkeep"}', 'cannot read {"q": "…"}'],
  ['syntax error near "Zoë"', 'syntax error near "…"'],
  ["HTTP 503 Service Unavailable", "HTTP 503 Service Unavailable"],
])("masks the query in %s", (message, masked) => {
  expect(new MaskedMessage(message).withoutQuery(QUERY).toString()).toBe(masked);
});

it("masks a query of one word, a part of one without spaces, and nothing for an empty one", () => {
  expect(new MaskedMessage("no hunter2 here").withoutQuery("hunter2").toString()).toBe("no … here");
  expect(new MaskedMessage("bad: 密码是").withoutQuery("我的密码是什么").toString()).toBe("bad: …");
  expect(new MaskedMessage("no query").withoutQuery("").toString()).toBe("no query");
});

it("masks a quotation of a document, but not a phrase that it shares", () => {
  const masking = new MaskedMessage("timed out on: rent is due on the first");
  expect(masking.withoutDocument("It timed out once. The rent is due on the first of May.").toString()).toBe(
    "timed out on: …",
  );
});
