"""all-MiniLM-L6-v2 on ONNX Runtime, for the peers that search by vector."""

import math
import sqlite3
import time
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

from recallgate.peers.passages import Passage

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
#: The length at which sentence-transformers cuts this model's input, with the two tokens that enclose it.
LONGEST_INPUT = 256
OVERLAP_TOKENS = 16

Vector = NDArray[np.float32]


class MiniLM:
    """With a `cache` file, a stored text is embedded once for all stores and peers. A query is always embedded."""

    def __init__(self, store: Path, cache: Path | None, threads: int) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        weights = hf_hub_download(MODEL, "onnx/model.onnx")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._cache = sqlite3.connect(cache, timeout=60, isolation_level=None) if cache else None
        if self._cache:
            self._cache.executescript("""
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL;
                CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB, cpu_ms REAL)""")
        # Loading and searching are different processes, so the sum is kept in the store.
        self._saved_file = store / "load-saved-ms"
        self._saved_ms = float(self._saved_file.read_text()) if self._saved_file.exists() else 0.0

    def chunks(self, passage: Passage) -> Iterator[str]:
        """The passage in pieces of equal length that the model reads whole, each under the passage's heading."""
        offsets = self._tokenizer.encode(passage.text, add_special_tokens=False).offsets
        room = max(LONGEST_INPUT - len(self._tokenizer.encode(passage.heading).ids), LONGEST_INPUT // 2)
        new_tokens = max(len(offsets) - OVERLAP_TOKENS, 1)
        count = math.ceil(new_tokens / (room - OVERLAP_TOKENS)) if offsets else 0
        for at in range(count):
            piece = offsets[at * new_tokens // count : (at + 1) * new_tokens // count + OVERLAP_TOKENS]
            yield passage.heading + passage.text[piece[0][0] : piece[-1][1]]

    def embed(self, text: str) -> Vector:
        """The mean of the tokens' vectors, at length 1. One text a call needs no padding, and is as fast on a CPU."""
        *tokens, closing = self._tokenizer.encode(text).ids
        ids = np.array([[*tokens[: LONGEST_INPUT - 1], closing]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)

    def embed_stored(self, text: str) -> Vector:
        if self._cache is None:
            return self.embed(text)
        digest = sha256(f"{MODEL}\n{text}".encode()).digest()
        if row := self._cache.execute("SELECT vector, cpu_ms FROM vectors WHERE digest = ?", (digest,)).fetchone():
            self._saved_ms += row[1]
            return np.frombuffer(row[0], dtype=np.float32)
        began = time.process_time()
        vector = self.embed(text)
        cpu_ms = (time.process_time() - began) * 1000
        self._cache.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", (digest, vector.tobytes(), cpu_ms))
        return vector

    def note_savings(self) -> None:
        self._saved_file.write_text(str(self._saved_ms))

    @property
    def figures(self) -> dict[str, float]:
        """The CPU time that the cache spared this store's load, which a leaderboard adds to the load time."""
        return {"load-saved-ms": self._saved_ms} if self._saved_ms else {}
