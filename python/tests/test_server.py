import io
import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import pytest

from recallgate import Backend, Hits, PutRequest, SearchRequest
from recallgate.server import answer

GREETING = {"op": "capabilities", "protocol": 1, "protocols": [1, 2], "folder": "store"}


class Scalar:
    def tolist(self) -> float:
        return 0.5


class Echo(Backend):
    version = "echo 1"

    def put(self, request: PutRequest) -> None:
        pass

    def search(self, request: SearchRequest) -> Hits:
        return {"hits": [{"text": request["query"], "score": float(request["query"].split()[0])}]}


def replies_to(*requests: Mapping[str, object], backend: type[Backend] = Echo) -> list[dict[str, object]]:
    lines = [json.dumps({"id": at, **request}) for at, request in enumerate(requests)]
    written = io.StringIO()
    answer(backend, lines, written)
    return [json.loads(line) for line in written.getvalue().splitlines()]


def test_the_overridden_methods_are_the_capabilities() -> None:
    result = {"protocol": 2, "operations": ["put", "search"], "persistent": False, "version": "echo 1"}
    assert replies_to(GREETING) == [{"id": 0, "result": result}]


def test_a_recallgate_that_lists_no_versions_is_answered_in_version_1() -> None:
    [reply] = replies_to({"op": "capabilities", "protocol": 1, "folder": "store"})
    assert isinstance(reply["result"], dict)
    assert reply["result"]["protocol"] == 1


@pytest.mark.parametrize(
    ("request_", "error"),
    [
        ({"op": "search", "query": "kettle"}, "ValueError: could not convert"),
        ({"op": "search", "query": "nan"}, "ValueError: Out of range float"),
        ({"op": "hint"}, "LookupError: unknown operation hint"),
        ({"op": "close"}, "LookupError: unknown operation close"),
    ],
)
def test_a_fault_fails_one_request_only(request_: Mapping[str, object], error: str) -> None:
    _, failed, served = replies_to(GREETING, request_, {"op": "search", "query": "1 naïve \ud800"})
    assert str(failed["error"]).startswith(error)
    assert served == {"id": 2, "result": {"hits": [{"text": "1 naïve \ud800", "score": 1}]}}


def test_numbers_of_array_libraries_are_written_as_numbers() -> None:
    class Scored(Backend):
        def search(self, request: SearchRequest) -> Hits:
            return {"hits": [{"documentId": "a", "score": Scalar()}]}  # type: ignore[typeddict-item]

    _, reply = replies_to(GREETING, {"op": "search"}, backend=Scored)
    assert reply["result"] == {"hits": [{"documentId": "a", "score": 0.5}]}


NOISY = """
import os
from recallgate import Backend, serve

class Noisy(Backend):
    def settle(self):
        print("from Python")
        os.write(1, b"from native code")

    def close(self):
        print("closed")

print("on import")
serve(Noisy)
"""


def test_only_replies_reach_stdout() -> None:
    requests = f"{json.dumps({'id': 1, **GREETING})}\n{json.dumps({'id': 2, 'op': 'settle'})}\n"
    command = [sys.executable, "-E", "-c", NOISY]
    done = subprocess.run(command, input=requests, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == [1, 2]
    assert all(noise in done.stderr for noise in ("on import", "from Python", "from native code", "closed"))
    assert done.returncode == 0
