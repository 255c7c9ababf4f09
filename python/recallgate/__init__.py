"""Serves a retriever as a recallgate backend: subclass `Backend` and pass the class to `serve`."""

from recallgate.protocol import (
    CompileRequest,
    Document,
    Hint,
    HintRequest,
    Hints,
    Hit,
    Hits,
    LatestRequest,
    Packet,
    PutRequest,
    Recalled,
    RecallRequest,
    SearchRequest,
)
from recallgate.server import Backend, serve

__all__ = [
    "Backend",
    "CompileRequest",
    "Document",
    "Hint",
    "HintRequest",
    "Hints",
    "Hit",
    "Hits",
    "LatestRequest",
    "Packet",
    "PutRequest",
    "RecallRequest",
    "Recalled",
    "SearchRequest",
    "serve",
]
