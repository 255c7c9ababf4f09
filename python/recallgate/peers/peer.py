"""What the adapters share, so that each says only how its engine stores and ranks passages."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from recallgate import Backend, Document, Hit, Hits, PutRequest, SearchRequest
from recallgate.peers.passages import Passage, passages_of, well_formed

#: An engine ranks passages and a search returns documents, so it is asked for this many passages a hit,
#: and as many times more whenever long documents fill the list.
PASSAGES_PER_HIT = 3


@dataclass(frozen=True)
class Options:
    #: Kinds of document that are not indexed.
    without: Sequence[str] = ()
    #: A file of embeddings that stores and peers share.
    cache: Path | None = None
    #: For embedding. 0: one for each core.
    threads: int = 0


class Peer(Backend, ABC):
    persistent = True

    def __init__(self, folder: Path, options: Options, package: str, setup: str) -> None:
        super().__init__(folder)
        self._without = options.without
        left_out = f"; does not index {', '.join(options.without)}" if options.without else ""
        self.version = f"{package} {version(package)}, {setup}{left_out}"

    @abstractmethod
    def replace(self, project: str, document_ids: Sequence[str], passages: Sequence[Passage]) -> None:
        """Removes what it has of these documents, and adds the passages."""

    @abstractmethod
    def rank(self, project: str, query: str, before: int | None, count: int) -> Iterable[Hit]:
        """The best passages first."""

    def figures(self) -> dict[str, float]:
        return {}

    def put(self, request: PutRequest) -> None:
        projects: dict[str, dict[str, Document]] = {}
        for document in request["documents"]:
            projects.setdefault(document["project"], {})[document["id"]] = document
        for project, documents in projects.items():
            indexed = (document for document in documents.values() if document["kind"] not in self._without)
            passages = [passage for document in indexed for passage in passages_of(document)]
            self.replace(_key(project), list(documents), passages)

    def search(self, request: SearchRequest) -> Hits:
        query, limit = well_formed(request["query"]).strip(), request["limit"]
        best: dict[str, Hit] = {}
        count = limit * PASSAGES_PER_HIT
        while query and len(best) < limit:
            ranked = list(self.rank(_key(request["project"]), query, request["before"], count))
            best = {}
            for hit in ranked:
                best.setdefault(hit["documentId"], hit)
            if len(ranked) < count:
                break
            count *= PASSAGES_PER_HIT
        return {"hits": list(best.values())[:limit], "figures": self.figures()}


def _key(project: str) -> str:
    """A name that is safe for a folder, a collection and a user."""
    return sha256(project.encode("utf-8", "surrogatepass")).hexdigest()[:32]
