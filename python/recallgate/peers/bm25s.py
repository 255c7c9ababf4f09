"""bm25s: BM25 with PyStemmer and its longer stop list. It has no filters or updates, so a project is an index."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

import bm25s
import numpy as np
import Stemmer

from recallgate import Hit
from recallgate.peers.passages import Passage
from recallgate.peers.peer import Options, Peer


class Bm25s(Peer):
    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options, "bm25s", "BM25 with stems and stop words")
        self._stemmer = Stemmer.Stemmer("english")
        self._unsettled: set[str] = set()
        self._passages: dict[str, list[Passage]] = {}
        self._indexes: dict[str, bm25s.BM25] = {}
        for file in folder.glob("*.json"):
            self._passages[file.stem] = [Passage(*row) for row in json.loads(file.read_bytes())]
            if self._passages[file.stem]:
                self._indexes[file.stem] = bm25s.BM25.load(folder / file.stem, show_progress=False)

    def _tokenize(self, texts: list[str]) -> list[list[str]]:
        tokens: list[list[str]] = bm25s.tokenize(
            texts, stopwords="en_plus", stemmer=self._stemmer, return_ids=False, show_progress=False
        )
        return tokens

    def replace(self, project: str, document_ids: Sequence[str], passages: Sequence[Passage]) -> None:
        replaced = set(document_ids)
        kept = [passage for passage in self._passages.get(project, []) if passage.document_id not in replaced]
        self._passages[project] = [*kept, *passages]
        self._unsettled.add(project)

    def settle(self) -> None:
        while self._unsettled:
            project = self._unsettled.pop()
            passages = self._passages[project]
            self._indexes.pop(project, None)
            if passages:
                index = self._indexes[project] = bm25s.BM25()
                # bm25s cannot index a corpus without a word. No query has the empty one.
                texts = self._tokenize([passage.heading + passage.text for passage in passages])
                index.index([tokens or [""] for tokens in texts], show_progress=False)
                index.save(self.folder / project, show_progress=False)
            rows = json.dumps([astuple(passage) for passage in passages], ensure_ascii=False)
            (self.folder / f"{project}.json").write_bytes(rows.encode("utf-8", "surrogatepass"))

    def rank(self, project: str, query: str, before: int | None, count: int) -> Iterator[Hit]:
        index = self._indexes.get(project)
        tokens = [token for token in self._tokenize([query])[0] if token]
        if index is None or not tokens:
            return
        passages = self._passages[project]
        mask = None if before is None else np.array([passage.created_at < before for passage in passages], np.float32)
        found = index.retrieve([tokens], k=min(count, len(passages)), weight_mask=mask, show_progress=False)
        for at, score in zip(found.documents[0].tolist(), found.scores[0].tolist(), strict=True):
            if score > 0:
                passage = passages[at]
                yield {"documentId": passage.document_id, "score": score, "start": passage.start, "end": passage.end}

    def close(self) -> None:
        self.settle()
