"""Recalls a second from eight clients, in two checkouts of Brain that take turns.

`python -m benchmarks.scale.versus CHECKOUT HOME CHECKOUT HOME`. Each home is a store of `benchmarks.scale` that its
checkout can open. The recalls strengthen, so give it copies.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path

import httpx2

from benchmarks.peers.server import free_port, serving, timed_post
from benchmarks.scale.notes import queries

CLIENTS = 8
TURNS, RECALLS_A_TURN = 3, 100
BRAIN = [sys.executable, "-P", "-m", "brain"]


@contextmanager
def _server(checkout: Path, home: Path) -> Iterator[httpx2.Client]:
    port, env = free_port(), os.environ | {"PYTHONPATH": str(checkout), "BRAIN_HOME": str(home)}
    with serving([*BRAIN, "web", f"--port={port}"], env, port=port, health="/healthz", folder=home) as server:
        create = [*BRAIN, "token", "create", "--workspace=large", "--user=member-0"]
        server.headers["Authorization"] = f"Bearer {subprocess.check_output(create, env=env, text=True).strip()}"
        yield server


def _seconds(server: httpx2.Client, asked: list[str]) -> float:
    with ThreadPoolExecutor(CLIENTS) as clients:
        start = time.perf_counter()
        list(clients.map(lambda query: timed_post(server, "/api/v1/recall/", {"query": query}), asked))
        return time.perf_counter() - start


def main(*folders: Path) -> None:
    checkouts, stream = folders[::2], queries("asked")
    with ExitStack() as stack:
        servers = [stack.enter_context(_server(*pair)) for pair in zip(checkouts, folders[1::2], strict=True)]
        turns = [list(islice(stream, RECALLS_A_TURN)) for _ in range(TURNS + 1)]
        # The first turn only warms up.
        _, *seconds = ([_seconds(server, asked) for server in servers] for asked in turns)
    for checkout, own in zip(checkouts, zip(*seconds, strict=True), strict=True):
        print(f"{checkout}: {TURNS * RECALLS_A_TURN / sum(own):.1f} recalls a second")


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:]))
