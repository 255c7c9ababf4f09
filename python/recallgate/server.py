"""Speaks the backend protocol, JSON Lines on stdin and stdout, for a subclass of `Backend`."""

import json
import os
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from recallgate.protocol import (
    PROTOCOL_VERSION,
    CompileRequest,
    HintRequest,
    Hints,
    Hits,
    LatestRequest,
    Packet,
    PutRequest,
    Recalled,
    RecallRequest,
    SearchRequest,
)

OPERATIONS = ("put", "search", "settle", "latest", "recall", "hint", "compile")


class Backend:
    """The operations that a subclass overrides are its capabilities. One that raises fails its own case only."""

    #: Whether the documents outlive the process, in the store's folder. Otherwise they are put again.
    persistent: bool = False
    #: Shown in reports.
    version: str | None = None

    def __init__(self, folder: Path) -> None:
        """`folder` is the backend's own, and names one store."""
        self.folder = folder

    def put(self, request: PutRequest) -> None:
        """Stores documents. Without `settle`, they must be searchable on return."""
        raise NotImplementedError

    def search(self, request: SearchRequest) -> Hits:
        raise NotImplementedError

    def settle(self) -> None:
        """Returns once all that was put is searchable."""
        raise NotImplementedError

    def latest(self, request: LatestRequest) -> Hits:
        """The messages of one kind in a session and in what it was forked from, the latest first."""
        raise NotImplementedError

    def recall(self, request: RecallRequest) -> Recalled:
        """What an agent that follows a hit is given."""
        raise NotImplementedError

    def hint(self, request: HintRequest) -> Hints:
        """What the model is told of the history before it reads a user's message."""
        raise NotImplementedError

    def compile(self, request: CompileRequest) -> Packet:
        """The code that a task needs."""
        raise NotImplementedError

    def close(self) -> None:
        """Called when the requests end."""


OpenBackend = Callable[[Path], Backend]


def _operations(backend: Backend) -> list[str]:
    return [name for name in OPERATIONS if getattr(type(backend), name) is not getattr(Backend, name)]


def _plain(value: object) -> object:
    """Scores often come as numbers of NumPy or PyTorch, which `json` does not know."""
    if callable(convert := getattr(value, "tolist", None)):
        return convert()
    raise TypeError(f"the result holds a {type(value).__name__}, which JSON cannot carry")


def answer(open_backend: OpenBackend, requests: Iterable[str | bytes], replies: TextIO) -> None:
    """Writes one line for each request, and closes the backend after the last."""
    backend: Backend | None = None
    for line in requests:
        request = json.loads(line)
        number, operation = request.pop("id"), request.pop("op")
        try:
            if operation == "capabilities":
                backend = open_backend(Path(request["folder"]))
                result: object = {
                    "protocol": PROTOCOL_VERSION if PROTOCOL_VERSION in request.get("protocols", []) else 1,
                    "operations": _operations(backend),
                    "persistent": backend.persistent,
                    "version": backend.version,
                }
            elif backend is None or operation not in _operations(backend):
                raise LookupError(f"unknown operation {operation}")
            else:
                method = getattr(backend, operation)
                result = method() if operation == "settle" else method(request)
            reply = json.dumps({"id": number, "result": result}, allow_nan=False, default=_plain)
        except Exception as error:
            traceback.print_exc()
            reply = json.dumps({"id": number, "error": f"{type(error).__name__}: {error}"})
        print(reply, file=replies, flush=True)
    if backend is not None:
        backend.close()


def serve(open_backend: OpenBackend) -> None:
    """Answers requests until stdin ends. From here on whatever is printed, by native code too, goes to stderr."""
    with os.fdopen(os.dup(1), "w", encoding="ascii", newline="\n") as replies:
        os.dup2(2, 1)
        sys.stdout.flush()
        sys.stdout = sys.stderr
        answer(open_backend, sys.stdin.buffer, replies)
