"""What every peer indexes: windows of about the size of the archive's, with their author and date."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from recallgate.protocol import Document

WINDOW_BYTES = 3600
OVERLAP_BYTES = 540
#: How far a cut moves back to find white space.
REACH = 96


@dataclass(frozen=True)
class Passage:
    document_id: str
    created_at: int
    #: UTF-8 bytes of the document, with `end` exclusive.
    start: int
    end: int
    author: str
    #: Such as "8 May 2023". Empty for the kind `document`, whose time a reader of data sets makes up.
    date: str
    text: str

    @property
    def place(self) -> dict[str, str | int]:
        """As metadata for a vector store."""
        return {"document": self.document_id, "time": self.created_at, "start": self.start, "end": self.end}

    @property
    def heading(self) -> str:
        """For an engine without fields, what goes before the text."""
        known = ", ".join(part for part in (self.author, self.date) if part)
        return f"{known}: " if known else ""


def well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair, which native libraries refuse. Its replacement has as many bytes."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _cut_before(data: bytes, at: int) -> int:
    if at >= len(data):
        return len(data)
    gap = max(data.rfind(space, at - REACH, at) for space in (b" ", b"\n", b"\t"))
    if gap >= 0:
        return gap + 1
    while data[at] & 0xC0 == 0x80:
        at -= 1
    return at


def passages_of(document: Document) -> Iterator[Passage]:
    """Overlapping windows that cover the text. An empty text has none."""
    data = well_formed(document["text"]).encode()
    created_at = document["createdAt"]
    day = time.strftime("%d %B %Y", time.gmtime(created_at // 1000)).lstrip("0")
    date = "" if document["kind"] == "document" else day
    author = well_formed(document.get("author", ""))
    start = end = 0
    while end < len(data):
        end = _cut_before(data, start + WINDOW_BYTES)
        yield Passage(document["id"], created_at, start, end, author, date, data[start:end].decode())
        if end < len(data):
            start = _cut_before(data, end - OVERLAP_BYTES)
