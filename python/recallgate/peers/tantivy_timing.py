"""tantivy as `recallgate bench` times it: set up for speed, and with the clock inside this process.

It answers one JSON line with another. `open` makes an index, `add` takes windows, `commit` makes them searchable, and
`time` runs searches.
"""

import json
import sys
import time
from collections.abc import Sequence
from importlib.metadata import version
from typing import TypedDict

import tantivy
from tantivy import Filter, Occur, Query

#: One thread with this much memory writes a million windows as a single segment. It takes only what it needs.
WRITER_BYTES = 3_000_000_000
#: In bytes. tantivy's usual limit of 40 would drop a commit's hash.
LONGEST_TOKEN = 255


class Search(TypedDict):
    query: str
    #: None: every project.
    project: str | None
    #: Whether the words must stand together.
    phrase: bool


class Timing(TypedDict):
    milliseconds: float
    #: The text of the best hit.
    best: str | None
    #: Of every hit.
    projects: list[str]


class TimedIndex:
    def __init__(self, folder: str, stop_words: list[str]) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("project", stored=True, tokenizer_name="raw", index_option="basic")
        builder.add_text_field("text", stored=True, tokenizer_name="english")
        self._schema = builder.build()
        self._analyzer = (
            tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
            .filter(Filter.remove_long(LONGEST_TOKEN))
            .filter(Filter.lowercase())
            .filter(Filter.custom_stopword(stop_words))
            .filter(Filter.stemmer("english"))
            .build()
        )
        self._index = tantivy.Index(self._schema, path=folder, reuse=False)
        self._index.register_tokenizer("english", self._analyzer)
        self._writer = self._index.writer(WRITER_BYTES, num_threads=1)
        self._searcher = self._index.searcher()

    def add(self, windows: Sequence[tuple[str, str]]) -> None:
        for project, text in windows:
            row = tantivy.Document()
            row.add_text("project", project)
            row.add_text("text", text)
            self._writer.add_document(row)

    def commit(self) -> dict[str, str | int]:
        self._writer.commit()
        self._writer.wait_merging_threads()
        self._index.reload()
        self._searcher = self._index.searcher()
        return {
            "version": version("tantivy"),
            "windows": self._searcher.num_docs,
            "segments": self._searcher.num_segments,
        }

    def time(self, searches: Sequence[Search], hits: int) -> list[Timing]:
        return [self._timed(search, hits) for search in searches]

    def _timed(self, search: Search, hits: int) -> Timing:
        start = time.perf_counter()
        # Counting the matches would switch off block-max WAND.
        found = self._searcher.search(self._query(search), hits, count=False).hits
        rows = [self._searcher.doc(address) for _, address in found]
        milliseconds = 1000 * (time.perf_counter() - start)
        best = rows[0]["text"][0] if rows else None
        return {"milliseconds": milliseconds, "best": best, "projects": [row["project"][0] for row in rows]}

    def _query(self, search: Search) -> Query:
        if search["phrase"]:
            words = self._index.parse_query(json.dumps(search["query"], ensure_ascii=False), ["text"])
        else:
            terms = dict.fromkeys(self._analyzer.analyze(search["query"]))
            words = Query.boolean_query(
                [(Occur.Should, Query.term_query(self._schema, "text", term, index_option="freq")) for term in terms]
            )
        if search["project"] is None:
            return words
        # A filter switches off block-max WAND, yet takes a third of the time of a heavily weighted project term.
        project = Query.term_query(self._schema, "project", search["project"], index_option="basic")
        return words.and_must_match(Query.const_score_query(project, 0.0))


def main() -> None:
    requests = map(json.loads, sys.stdin.buffer)
    opening = next(requests)
    index = TimedIndex(opening["folder"], opening["stopWords"])
    print(json.dumps({"id": opening["id"], "result": None}), flush=True)
    for request in requests:
        number, operation = request.pop("id"), request.pop("op")
        print(json.dumps({"id": number, "result": getattr(index, operation)(**request)}), flush=True)


if __name__ == "__main__":
    main()
