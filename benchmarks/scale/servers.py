"""Real servers on top of a store: what they hold in memory, and what a second of each adds."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import quote

import httpx2
import psutil
from django.db import connection
from django_q.models import OrmQ

from accounts.services import create_token
from benchmarks.peers.server import free_port, serving
from benchmarks.scale import reads
from benchmarks.scale.loader import member
from benchmarks.scale.notes import notes, queries
from brain.demo import load_demo
from brain.runtime.cluster import IDLE_SECONDS
from brain.transfer.importers.batches import BATCH
from memories.models import Pending
from themes.models import Dream

CLIENTS = 8
RECALLS = 400
MEMORIES = 400
BRAIN = [sys.executable, "-m", "brain"]


def _server(command: str, folder: Path, **env: str) -> AbstractContextManager[httpx2.Client]:
    port = free_port()
    env = os.environ | {"PYTHONPATH": str(Path.cwd())} | env
    return serving([*BRAIN, command, f"--port={port}"], env, port=port, health="/healthz", folder=folder)


def _post_all(servers: list[httpx2.Client], path: str, bodies: list[object]) -> float:
    """The seconds that the clients take together. They use the servers in turn."""
    headers = {"Authorization": f"Bearer {create_token(actor=member())[1]}"}

    def post(server: httpx2.Client, body: object) -> None:
        server.post(f"/api/v1/{path}/", json=body, headers=headers).raise_for_status()

    with ThreadPoolExecutor(CLIENTS) as clients:
        start = time.perf_counter()
        list(clients.map(post, cycle(servers), bodies))
        return time.perf_counter() - start


def _recall(servers: list[httpx2.Client], count: int = RECALLS) -> float:
    return count / _post_all(servers, "recall", [{"query": query} for query in islice(queries("asked"), count)])


def _write(servers: list[httpx2.Client], seed: str) -> float:
    rows = [{"text": note.text, **note.labels} for note in islice(notes(seed), MEMORIES)]
    batches: list[object] = [{"memories": rows[start : start + BATCH]} for start in range(0, MEMORIES, BATCH)]
    return MEMORIES / _post_all(servers, "memories/batch", batches)


def _wait_while(condition: Callable[[], object]) -> None:
    while condition():
        time.sleep(0.1)


def _megabytes() -> Iterator[float]:
    """Of each process that this one started, the database's too. Pages that several share count once."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            yield process.memory_full_info().pss / 1e6


def _peak_during(work: Callable[[], None]) -> float:
    def apart() -> None:
        try:
            work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as thread:
        running, peak = thread.submit(apart), 0.0
        while not running.done():
            peak = max(peak, sum(_megabytes()))
            time.sleep(0.25)
        running.result()
    return peak


def _use(server: httpx2.Client) -> None:
    _recall([server], RECALLS // 4)
    _post_all([server], "answers", [{"question": question} for question in islice(reads.questions(), CLIENTS)])
    server.cookies.update({name: cookie.value for name, cookie in reads.browser(member()).cookies.items()})
    for _, address in reads.addresses(member()):
        server.get(address)


def _dream(server: httpx2.Client) -> None:
    Dream.objects.update(forgot_at=None)
    _post_all([server], "dreams", [{}])
    _wait_while(Dream.objects.filter(finished_at=None).exists)


def footprint(folder: Path) -> dict[str, float]:
    """The most that `brain up` holds, in megabytes."""
    with _server("up", folder) as server:

        def serve() -> None:
            _write([server], "served")
            _use(server)
            _wait_while(Pending.objects.exists)

        return {"serving": _peak_during(serve), "dreaming": _peak_during(partial(_dream, server))}


def demo_footprint(folder: Path) -> dict[str, float]:
    """The same for an empty home, while its workers read the demo and dream, and then while it is used."""
    with _server("up", folder) as server:

        def read() -> None:
            load_demo(actor=member())
            _wait_while(Pending.objects.exists)
            _dream(server)

        use = partial(_use, server)
        found = {"reading the demo": _peak_during(read), "serving it at once": _peak_during(use)}
        time.sleep(IDLE_SECONDS)
        return found | {"serving it with idle workers": _peak_during(use)}


def _processed(start_worker: Callable[[], psutil.Popen], count: int) -> float:
    """A second, from the first stored batch on: before that, the workers load their models."""
    workers, waiting = [start_worker() for _ in range(count)], Pending.objects.count()
    try:
        _wait_while(lambda: Pending.objects.count() == waiting)
        left, start = Pending.objects.count(), time.perf_counter()
        _wait_while(Pending.objects.exists)
        return left / (time.perf_counter() - start)
    finally:
        for worker in workers:
            worker.terminate()
        psutil.wait_procs(workers)


def spread(folder: Path, count: int) -> dict[str, float]:
    """With so many `brain web` and `brain worker`, which know the database only by its DATABASE_URL."""
    url = f"postgres://brain@{quote(connection.settings_dict['HOST'], safe='')}/brain"
    env = {"DATABASE_URL": url, "BRAIN_WORKERS": "1"}
    OrmQ.objects.all().delete()
    with ExitStack() as stack:
        servers = [stack.enter_context(_server("web", folder, **env)) for _ in range(count)]
        _recall(servers, 5 * CLIENTS)
        found = {"recalls": _recall(servers), "stored": _write(servers, f"spread over {count}")}
    return found | {"processed": _processed(partial(psutil.Popen, [*BRAIN, "worker"], env=os.environ | env), count)}
