"""The requests and results of the backend protocol, as they travel in JSON. Times are Unix milliseconds."""

from typing import Literal, NotRequired, TypedDict

PROTOCOL_VERSION = 2

Relation = Literal["question", "request", "correction", "answer", "decision"]


class Document(TypedDict):
    #: Unique within its project. Putting it again replaces the document.
    id: str
    project: str
    session: str
    kind: str
    createdAt: int
    text: str
    role: NotRequired[str]
    author: NotRequired[str]
    metadata: NotRequired[dict[str, object]]
    supersedes: NotRequired[str | list[str]]
    expiresAt: NotRequired[int]
    parentSession: NotRequired[str]


class PutRequest(TypedDict):
    documents: list[Document]


class _Scope(TypedDict):
    project: str
    #: Only documents created before this time.
    before: int | None
    limit: int


class SearchRequest(_Scope):
    query: str
    #: When the question is asked, where the case says so.
    now: NotRequired[int | None]


class LatestRequest(_Scope):
    relation: Relation
    session: str


class Hit(TypedDict, total=False):
    """It needs `documentId`, or else `text` or `sources`."""

    documentId: str
    score: float
    #: UTF-8 bytes of the document, with `end` exclusive. Both absent: all of it.
    start: int
    end: int
    #: What the hit says, where the backend rewrites what it stores.
    text: str
    #: The ids of the documents that it was made from.
    sources: list[str]
    #: What a list of hits shows of it.
    snippet: str


class Hits(TypedDict):
    #: The best first.
    hits: list[Hit]
    #: Numbers of the backend's own, such as a cost. Each becomes the metric `reported:NAME`.
    figures: NotRequired[dict[str, float]]


class RecallRequest(TypedDict):
    project: str
    documentId: str
    start: int | None
    end: int | None


class Recalled(TypedDict):
    text: str


class HintRequest(TypedDict):
    project: str
    session: str
    messageId: str
    message: str
    now: int
    visible: list[str]
    visibleSessions: list[str]


class Hint(TypedDict):
    #: All that the model is given. `excerpt` and `warning` are parts of it.
    text: str
    excerpt: str
    documentId: NotRequired[str]
    warning: NotRequired[str]


class Hints(TypedDict):
    route: Literal["current", "history", "both"]
    hints: list[Hint]


class CompileRequest(TypedDict):
    repo: str
    task: str
    #: In o200k_base tokens.
    budget: int


class PacketFile(TypedDict):
    path: str


class PacketSymbol(PacketFile):
    name: str


class Packet(TypedDict):
    files: list[PacketFile]
    symbols: NotRequired[list[PacketSymbol]]
    text: str
