"""One contract for all four peers, on their real engines and the real model."""

import os
import random
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path

import pytest

from recallgate import Backend, Document, Hit
from recallgate.peers.__main__ import PEERS, open_peer
from recallgate.peers.passages import WINDOW_BYTES, passages_of
from recallgate.peers.peer import Options

MODULES = {"tantivy": "tantivy", "bm25s": "bm25s", "chroma": "chromadb", "mem0": "mem0"}
OPTIONS = Options(without=["thinking"], threads=1)
LOG = "naïve build step finished\n" * 160 + "The zeppelin landed in the harbour."
MARCH_2023 = 1678233600000

Require = Callable[[str], None]


def doc(id_: str, text: str, project: str = "p", time: int = 1000, kind: str = "message", author: str = "") -> Document:
    return {
        "id": id_,
        "project": project,
        "session": "s",
        "kind": kind,
        "createdAt": time,
        "text": text,
        "author": author,
    }


def store(peer: Backend, *documents: Document) -> None:
    peer.put({"documents": list(documents)})
    with suppress(NotImplementedError):
        peer.settle()


def search(peer: Backend, query: str, project: str = "p", before: int | None = None, limit: int = 10) -> list[Hit]:
    return peer.search({"query": query, "project": project, "before": before, "limit": limit})["hits"]


def ids(hits: list[Hit]) -> list[str]:
    return [hit["documentId"] for hit in hits]


@pytest.fixture(scope="module", params=PEERS)
def peer(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory, require: Require
) -> Iterator[Backend]:
    """Opened again after its load, as a run does."""
    require(MODULES[request.param])
    folder = tmp_path_factory.mktemp(request.param)
    with closing(open_peer(request.param, folder, OPTIONS)) as loading:
        store(
            loading,
            doc("invoices", "Migrating the Invoices"),
            doc("cache", "The cache needs eviction"),
            doc("log", LOG),
            doc("empty", ""),
            doc("odd", "half a pair \ud800 and a nul \0"),
            doc("thought", "Migrating the Invoices", kind="thinking"),
            doc("changing", "a red kettle", "replaced"),
            doc("cache", "a teapot", "../other"),
            doc("wordless", "?!", "punctuation", kind="document"),
            doc("old", "a kettle among several other words", "timed", 1999),
            *(doc(f"new-{at}", "kettle", "timed", 2000) for at in range(5)),
            doc("by-ada", "I bought a kettle", "signed", author="Ada"),
            doc("by-bob", "I bought a kettle", "signed", MARCH_2023, author="Bob"),
        )
    with closing(open_peer(request.param, folder, OPTIONS)) as opened:
        yield opened


def test_ranks_the_match_first_across_case_and_inflection(peer: Backend) -> None:
    assert ids(search(peer, "migrated invoice", limit=1)) == ["invoices"]


def test_leaves_out_the_kinds_that_it_is_told_to_and_says_so(peer: Backend) -> None:
    assert "thought" not in ids(search(peer, "Migrating the Invoices"))
    assert "does not index thinking" in str(peer.version)


def test_keeps_projects_apart(peer: Backend) -> None:
    assert ids(search(peer, "teapot invoices", "../other")) == ["cache"]
    assert search(peer, "cache", "unknown") == []


def test_filters_by_time_before_the_limit(peer: Backend) -> None:
    assert ids(search(peer, "kettle", "timed", before=2000, limit=1)) == ["old"]


def test_searches_the_author_and_the_date(peer: Backend) -> None:
    assert ids(search(peer, "Ada kettle", "signed"))[0] == "by-ada"
    assert ids(search(peer, "kettle March 2023", "signed"))[0] == "by-bob"


def test_gives_one_hit_for_a_long_document_around_the_match(peer: Backend) -> None:
    assert ids(search(peer, "build step")).count("log") == 1
    [hit] = search(peer, "zeppelin harbour", limit=1)
    assert b"zeppelin" in LOG.encode()[hit["start"] : hit["end"]]


def test_a_long_document_does_not_crowd_out_the_others(peer: Backend) -> None:
    padded = (" " * WINDOW_BYTES).join(f"kettle {number}" for number in range(20))
    store(peer, doc("long", padded, "crowded"), doc("short", "a kettle among several other words", "crowded"))
    assert sorted(ids(search(peer, "kettle", "crowded", limit=2))) == ["long", "short"]


def test_takes_any_query_as_text(peer: Backend) -> None:
    for query in ['cache" OR', "text: (cache*", "cache \0 \ud800"]:
        assert "cache" in ids(search(peer, query))
    assert search(peer, " ") == []
    assert set(ids(search(peer, "the ?!", "punctuation"))) <= {"wordless"}


def test_replaces_a_document_of_an_earlier_process(peer: Backend) -> None:
    store(peer, doc("changing", "a blue kettle", "replaced"), doc("changing", "one green kettle", "replaced"))
    assert [(hit["documentId"], hit["end"]) for hit in search(peer, "red kettle", "replaced")] == [("changing", 16)]


def test_has_switched_telemetry_off() -> None:
    assert (os.environ["MEM0_TELEMETRY"], os.environ["ANONYMIZED_TELEMETRY"]) == ("False", "False")


def test_mem0_adds_bm25_to_the_vector_score(tmp_path: Path, require: Require) -> None:
    require("mem0")
    with closing(open_peer("mem0", tmp_path, OPTIONS)) as peer:
        store(peer, doc("a", "zeppelin", kind="document"), doc("b", "kettle", kind="document"))
        # By vector alone, a text scores 1 for itself. With BM25 it scores the mean of that and less.
        assert 0.5 < search(peer, "zeppelin")[0]["score"] < 0.99


def test_a_cached_embedding_is_the_same_and_its_cost_is_reported(tmp_path: Path, require: Require) -> None:
    require("chromadb")
    results = []
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        with closing(open_peer("chroma", tmp_path / name, Options(cache=tmp_path / "vectors.db", threads=1))) as peer:
            store(peer, doc("a", LOG))
            results.append(peer.search({"query": "airship", "project": "p", "before": None, "limit": 1}))
    first, second = results
    assert first["hits"] == second["hits"]
    assert second["figures"]["load-saved-ms"] > first["figures"].get("load-saved-ms", 0)


def test_the_model_reads_every_word_of_a_passage(tmp_path: Path, require: Require) -> None:
    require("onnxruntime")
    from recallgate.peers.minilm import LONGEST_INPUT, MiniLM

    model = MiniLM(tmp_path, None, 1)
    words = [str(number) for number in range(100, 900)]
    [passage] = passages_of(doc("a", " ".join(words), author="Ada"))
    chunks = list(model.chunks(passage))
    assert set(words) <= {word for chunk in chunks for word in chunk.split()}
    assert all(chunk.startswith("Ada, 1 January 1970: ") for chunk in chunks)
    assert all(len(model._tokenizer.encode(chunk).ids) <= LONGEST_INPUT for chunk in chunks)


@pytest.mark.parametrize("alphabet", ["ab \n", "日本語🙂é", "x"])
def test_passages_cover_the_text_and_name_their_bytes(alphabet: str) -> None:
    text = "".join(random.Random(1).choices(alphabet, k=20_000))
    passages = list(passages_of(doc("a", text)))
    assert (passages[0].start, passages[-1].end) == (0, len(text.encode()))
    assert all(one.start < other.start < one.end for one, other in pairwise(passages))
    assert all(text.encode()[one.start : one.end].decode() == one.text for one in passages)
    assert max(one.end - one.start for one in passages) <= WINDOW_BYTES
