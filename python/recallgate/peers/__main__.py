"""python -m recallgate.peers NAME: serves one of the peers."""

import argparse
from importlib import import_module
from pathlib import Path

from recallgate import Backend, serve
from recallgate.peers.peer import Options

PEERS = ("tantivy", "bm25s", "chroma", "mem0")


def open_peer(name: str, folder: Path, options: Options) -> Backend:
    """Imports only this peer, so the others need not be installed."""
    try:
        peer: Backend = getattr(import_module(f"recallgate.peers.{name}"), name.capitalize())(folder, options)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}; install it with: pip install './python[{name}]'") from None
    return peer


def main() -> None:
    parser = argparse.ArgumentParser("python -m recallgate.peers", description="Serve a peer as a recallgate backend.")
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument(
        "--without", action="append", default=[], metavar="KIND", help="do not index documents of this kind"
    )
    parser.add_argument("--cache", type=Path, metavar="FILE", help="keep embeddings here, for other stores and peers")
    parser.add_argument(
        "--threads", type=int, default=0, metavar="N", help="for embedding (default: one for each core)"
    )
    given = parser.parse_args()
    if given.cache and not given.cache.parent.is_dir():
        parser.error(f"--cache: there is no folder {given.cache.parent}")
    if given.threads < 0:
        parser.error("--threads: expected 1 or more")
    serve(lambda folder: open_peer(given.peer, folder, Options(given.without, given.cache, given.threads)))


if __name__ == "__main__":
    main()
