"""Commands that set Brain up and run it."""

import gc
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, cast

import click

from accounts.errors import UnavailableError
from brain.cli.base import PORT, django_ready
from brain.runtime.address import DEFAULT_HOST, DEFAULT_PORT, Address
from brain.runtime.garbage import return_free_memory
from brain.runtime.home import Home
from brain.runtime.supervisor import GRACE_SECONDS, Child, report_progress, stop_with_supervisor, supervising

if TYPE_CHECKING:
    from brain.runtime.embedded import EmbeddedDatabase

TICK_SECONDS = 0.25
START_ATTEMPTS = 3
POOL_CHECK_SECONDS = 3

host_option = click.option("--host", default=DEFAULT_HOST, show_default=True, help="The address to listen on.")
port_option = click.option("--port", type=PORT, default=DEFAULT_PORT, show_default=True)
supervised_option = click.option("--supervised", is_flag=True, hidden=True)


@click.command()
@click.option("--multilingual", is_flag=True, help="Fetch the multilingual embedding model too.")
def setup(multilingual: bool) -> None:
    """Fetch PostgreSQL and the models ahead of their first use."""
    import django

    from brain.runtime import postgres, startup

    if startup.embedded_database():
        postgres.install()
    django.setup()
    from brain import assets

    assets.prepare(multilingual=multilingual)


@click.command()
@host_option
@port_option
def up(host: str, port: int) -> None:
    """Run the database, the web server and the workers, until Ctrl-C."""
    from brain.runtime.startup import database, embedded_database

    address = Address(host, port)
    _allow_host(address)
    # The socket stays open here, so requests wait instead of failing while the web server restarts.
    with _until_signalled(), address.claim(Home.from_environment()), address.listen() as listener, database():
        greeting = _prepare_apart(address)
        fd = listener.fileno()
        children = [
            Child("web server", _child_command("web", f"--fd={fd}"), pass_fds=[fd]),
            Child("task cluster", _child_command("worker")),
        ]
        embedded = embedded_database()
        with supervising(children):
            while not children[0].has_worked or not address.is_healthy():
                _tend(children, embedded, starting=True)
            click.echo(greeting, nl=False)
            while True:
                _tend(children, embedded)


@click.command(hidden=True)
@host_option
@port_option
@supervised_option
def prepare(host: str, port: int, supervised: bool) -> None:
    """Migrate and fetch the models for `brain up`, and print what it says once it is running."""
    address = Address(host, port)
    with _until_signalled(supervised=supervised), django_ready():
        from accounts.services import first_start, login_path

        _prepare_models()
        click.echo(f"Brain is running at {address.url} (Ctrl-C stops it).")
        if owner := first_start():
            click.echo(f"Sign in with this link, which works once: {address.public_url}{login_path(actor=owner)}")
        else:
            click.echo("For a sign-in link, run `brain login`.")


@click.command()
@host_option
@port_option
@click.option("--fd", type=int, hidden=True)
@supervised_option
def web(host: str, port: int, fd: int | None, supervised: bool) -> None:
    """Run the web server alone."""
    import uvicorn

    address = Address(host, port)
    _allow_host(address)
    os.environ.setdefault("BRAIN_DATABASE_POOL", "1")
    with (
        _until_signalled(supervised=supervised),
        address.listen() if fd is None else socket.socket(fileno=fd) as listener,
        django_ready(),
    ):
        _prepare_models()
        config = uvicorn.Config(
            "brain.asgi:application",
            log_config=None,
            access_log=False,  # it would record sign-in links and search terms
            timeout_graceful_shutdown=GRACE_SECONDS // 2,
            callback_notify=_report_from_event_loop if supervised else None,
            timeout_notify=1,
        )
        threading.Thread(target=_tend_web_server, daemon=True).start()
        if not supervised:
            click.echo(f"Serving at {address.url}", err=True)
        uvicorn.Server(config).run([listener])


@click.command()
@supervised_option
def worker(supervised: bool) -> None:
    """Run the background workers alone."""
    from brain.runtime import startup

    if supervised:
        with _until_signalled(supervised=True), django_ready():
            _run_cluster()
        return
    cluster, embedded = Child("task cluster", _child_command("worker")), startup.embedded_database()
    with _until_signalled(), startup.database(), supervising([cluster]):
        while True:
            _tend([cluster], embedded, starting=not cluster.has_worked)


def _run_cluster() -> None:
    from django_q.tasks import async_task

    from brain import pipeline
    from brain.runtime.cluster import TaskCluster
    from themes import dreams

    _prepare_models()
    dreams.ensure_schedule()
    async_task("brain.pipeline.upgrade_graphs", save=False)
    # A garbage collection in a forked process would touch every inherited object, and so copy all their memory.
    gc.freeze()
    TaskCluster(pipeline.sweep).start()


def _tend(children: Sequence[Child], embedded: "EmbeddedDatabase | None", *, starting: bool = False) -> None:
    """One round of supervision. Once Brain has started, it never gives up."""
    if embedded:
        embedded.ensure_keeper()
    for child in children:
        child.tend()
        if starting and child.false_starts >= START_ATTEMPTS:
            raise UnavailableError(f"The {child.name} does not start: fix the error above and try again.")
    time.sleep(TICK_SECONDS)


async def _report_from_event_loop() -> None:
    report_progress()


def _tend_web_server() -> None:
    """Frees memory, and replaces the pool's broken connections: a request would wait twice as long after each one."""
    from django.db import connection

    while pool := connection.pool:  # type: ignore[attr-defined]
        time.sleep(POOL_CHECK_SECONDS)
        pool.check()
        return_free_memory()


@contextmanager
def _until_signalled(*, supervised: bool = False) -> Iterator[None]:
    """Makes SIGINT and SIGTERM the ordinary way out of the block."""
    from brain.ops.logs import log_uncaught_errors

    log_uncaught_errors()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        if supervised:
            stop_with_supervisor()
        yield


def _child_command(*words: str) -> list[str]:
    # -P keeps packages in the working directory from shadowing Brain's.
    return [sys.executable, "-P", "-m", "brain", *words, "--supervised"]


def _allow_host(address: Address) -> None:
    os.environ["BRAIN_ALLOWED_HOSTS"] = f"{os.environ.get('BRAIN_ALLOWED_HOSTS', '')},{address.url_host}"


def _prepare_models() -> None:
    from brain.assets import prepare_those_in_use

    prepare_those_in_use()


def _prepare_apart(address: Address) -> str:
    """Returns the greeting. Loading the apps here would cost the supervisor 70 MB for as long as Brain runs."""
    command = _child_command("prepare", f"--host={address.host}", f"--port={address.port}")
    # However this block is left, the child's input closes, which stops it.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as child:
        greeting = cast(IO[str], child.stdout).read()
        if child.wait():
            raise click.exceptions.Exit(1)
    return greeting
