"""Chroma, embedded, with all-MiniLM-L6-v2: a collection for each project, searched by cosine distance."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import chromadb

from recallgate import Hit
from recallgate.peers.minilm import MiniLM
from recallgate.peers.passages import Passage
from recallgate.peers.peer import Options, Peer


class Chroma(Peer):
    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options, "chromadb", "all-MiniLM-L6-v2")
        self._model = MiniLM(folder, options.cache, options.threads)
        self._client = chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False))
        self._collections = {collection.name: collection for collection in self._client.list_collections()}

    def replace(self, project: str, document_ids: Sequence[str], passages: Sequence[Passage]) -> None:
        if project in self._collections:
            self._collections[project].delete(where={"document": {"$in": list(document_ids)}})
        else:
            self._collections[project] = self._client.create_collection(
                project, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
            )
        chunks = [(passage, at, text) for passage in passages for at, text in enumerate(self._model.chunks(passage))]
        size = self._client.get_max_batch_size()
        for first in range(0, len(chunks), size):
            batch = chunks[first : first + size]
            self._collections[project].add(
                ids=[f"{passage.start}:{at}:{passage.document_id}" for passage, at, _ in batch],
                documents=[text for _, _, text in batch],
                embeddings=[self._model.embed_stored(text) for _, _, text in batch],
                metadatas=[passage.place for passage, _, _ in batch],
            )
        self._model.note_savings()

    def rank(self, project: str, query: str, before: int | None, count: int) -> Iterator[Hit]:
        if project not in self._collections:
            return
        found = self._collections[project].query(
            query_embeddings=[self._model.embed(query)],
            n_results=count,
            where=None if before is None else {"time": {"$lt": before}},
            include=["metadatas", "distances"],
        )
        for place, distance in zip(found["metadatas"][0], found["distances"][0], strict=True):
            yield {"documentId": place["document"], "score": 1 - distance, "start": place["start"], "end": place["end"]}

    def figures(self) -> dict[str, float]:
        return self._model.figures

    def close(self) -> None:
        self._client.close()
