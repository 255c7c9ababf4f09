"""mem0 without a language model: texts are stored as they are, in its embedded Qdrant, and found by vector and BM25."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from bm25s.stopwords import STOPWORDS_EN_PLUS
from fastembed import SparseTextEmbedding

from recallgate import Hit
from recallgate.peers.minilm import DIMENSIONS, MiniLM
from recallgate.peers.passages import Passage
from recallgate.peers.peer import Options, Peer


class Embedder:
    """MiniLM in the shape of mem0's embedders."""

    def __init__(self, model: MiniLM) -> None:
        self._model = model

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        vector = self._model.embed_stored(text) if memory_action == "add" else self._model.embed(text)
        return [*map(float, vector)]


class Mem0(Peer):
    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options, "mem0ai", "all-MiniLM-L6-v2 and BM25, no language model")
        # On import mem0 writes to this folder, which would otherwise be in the user's home.
        os.environ["MEM0_DIR"] = str(folder)
        from mem0 import Memory

        self._model = MiniLM(folder, options.cache, options.threads)
        store = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": DIMENSIONS}
        # The constructor insists on hosted models. It calls neither, and both are replaced before any use.
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        self._memory = Memory.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": store},
                "history_db_path": str(folder / "history.db"),
                "llm": unused,
                "embedder": unused,
            }
        )
        self._memory.llm = None
        self._memory.embedding_model = Embedder(self._model)
        # mem0's own encoder, given its stop list. If mem0 fails to download one, it goes on without BM25.
        self._memory.vector_store._bm25_encoder = SparseTextEmbedding(
            "Qdrant/bm25", cache_dir=str(folder), specific_model_path=str(folder), stopwords=set(STOPWORDS_EN_PLUS)
        )
        self._memory_ids: dict[str, dict[str, list[str]]] = {}

    def _memory_ids_in(self, project: str) -> dict[str, list[str]]:
        """By document. mem0 chooses the ids, and finding them takes a scan, so that is done once for a project."""
        if project not in self._memory_ids:
            known = self._memory_ids[project] = {}
            for memory in self._memory.get_all(filters={"user_id": project}, top_k=sys.maxsize)["results"]:
                known.setdefault(memory["metadata"]["document"], []).append(memory["id"])
        return self._memory_ids[project]

    def replace(self, project: str, document_ids: Sequence[str], passages: Sequence[Passage]) -> None:
        known = self._memory_ids_in(project)
        for document_id in document_ids:
            for memory_id in known.pop(document_id, []):
                self._memory.delete(memory_id)
        for passage in passages:
            messages = [{"role": "user", "content": text} for text in self._model.chunks(passage)]
            added = self._memory.add(messages, user_id=project, metadata=passage.place, infer=False)
            known.setdefault(passage.document_id, []).extend(memory["id"] for memory in added["results"])
        self._model.note_savings()

    def rank(self, project: str, query: str, before: int | None, count: int) -> Iterator[Hit]:
        filters = {"user_id": project, **({} if before is None else {"time": {"lt": before}})}
        # Without a threshold, since every backend is scored on a ranking of full length.
        for memory in self._memory.search(query, filters=filters, top_k=count, threshold=0.0)["results"]:
            place = memory["metadata"]
            yield {
                "documentId": place["document"],
                "score": memory["score"],
                "start": place["start"],
                "end": place["end"],
            }

    def figures(self) -> dict[str, float]:
        return self._model.figures

    def close(self) -> None:
        self._memory.vector_store.client.close()
        self._memory.close()
