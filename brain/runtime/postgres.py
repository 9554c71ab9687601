"""PostgreSQL's programs: fetching them, creating a data folder, and starting the server."""

import ctypes
import os
import pwd
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Any

import psutil

from accounts.errors import UnavailableError
from brain.runtime import locks
from brain.runtime.home import cache_dir, is_root

# A data folder opens only under the major version that created it.
MAJOR_VERSION = 18
PACKAGES = [f"postgresql {MAJOR_VERSION}.*", "pgvector 0.8.*"]
NAME = "brain"  # of both the role and the database
NO_ANSWER = 2  # the exit status of a probe
PR_SET_PDEATHSIG = 1


def prefix() -> Path:
    return cache_dir() / f"postgresql-{MAJOR_VERSION}"


def install() -> None:
    """Fetches PostgreSQL and pgvector into the cache, unless they are there."""
    # The prefix is compiled into the programs, so they cannot be unpacked elsewhere and moved in when whole.
    complete = prefix() / "complete"
    if complete.exists():
        return
    cache_dir().mkdir(parents=True, exist_ok=True)
    with locks.exclusive(cache_dir() / "postgresql.lock"):
        if not complete.exists():
            _download()
            _prune()
            complete.touch()


def initialise(folder: Path) -> None:
    """Creates a data folder with Brain's empty database. It appears whole or not at all."""
    draft = folder.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    if is_root():
        account = pwd.getpwnam("nobody")
        os.chown(draft, account.pw_uid, account.pw_gid)
    # Under the C locale, pg_trgm would find no trigrams in letters outside ASCII.
    ctype = "UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    locale = ["--locale=C", f"--lc-ctype={ctype}", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    # Trust is enough: there is no TCP port, and the socket lies in a folder of mode 700.
    _run(draft, "initdb", f"--username={NAME}", "--auth=trust", "--encoding=UTF8", *locale)
    _run(draft, "postgres", "--single", "-c", "exit_on_error=on", "postgres", stdin=f"CREATE DATABASE {NAME}\n")
    draft.rename(folder)


def start(folder: Path) -> subprocess.Popen[Any]:
    """Starts the server, with its socket in the data folder."""
    _clear_leftovers(folder)
    command = [_program("postgres"), "-k", ".", "-c", "listen_addresses="]
    # A failed statement would be logged with its values, which hold the text of memories.
    command += ["-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse", "-c", "log_checkpoints=off"]
    # The defaults assume a spinning disk and long queries, and so scan a large table to join a few of its rows.
    command += ["-c", "random_page_cost=1.1", "-c", "jit=off"]
    # Starting a query's helper processes takes 10 ms, and the cores are needed for other requests.
    command += ["-c", "max_parallel_workers_per_gather=0"]
    # Enough for the indexes that recall reads at 100,000 memories. The system's own cache holds the rest.
    command += ["-c", "shared_buffers=256MB", "-c", "io_method=sync"]
    return subprocess.Popen(command, preexec_fn=_stop_with_parent, **_process_options(folder))  # noqa: PLW1509


def probe(socket_dir: Path) -> subprocess.Popen[bytes]:
    """Asks whether the server answers, if only to say that it is starting. See `NO_ANSWER`."""
    asking = [f"--host={socket_dir}", "--port=5432", f"--username={NAME}", f"--dbname={NAME}", "--timeout=5", "--quiet"]
    return subprocess.Popen([_program("pg_isready"), *asking])


def _program(name: str) -> str:
    return str(prefix() / "bin" / name)


def _clear_leftovers(folder: Path) -> None:
    """PostgreSQL will not start while its lock files are empty or name a live process, whatever that process is."""
    for lock in (folder / "postmaster.pid", folder / ".s.PGSQL.5432.lock"):
        # A dead process's file is left to PostgreSQL, which reads from it whether old backends are still at work.
        with suppress(FileNotFoundError, psutil.NoSuchProcess):
            if not (pid := lock.read_bytes().partition(b"\n")[0]).isdigit():
                lock.unlink()
                continue
            process = psutil.Process(int(pid))
            # None where it may not be read.
            name, cwd = itemgetter("name", "cwd")(process.as_dict(["name", "cwd"]))
            if name == "postgres" and cwd and Path(cwd) == folder.resolve():
                # This folder's server has outlived a keeper that was killed.
                process.send_signal(signal.SIGINT)
            elif name != "postgres" or cwd:
                # After a power cut, the id has gone to another process.
                lock.unlink()


def _stop_with_parent() -> None:
    """Only Linux offers this. Elsewhere the next keeper stops the server."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGINT)


def _process_options(folder: Path) -> dict[str, Any]:
    # Variables such as PGPORT are meant for some other PostgreSQL.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    # On macOS, the server refuses to start unless the environment names a locale.
    options: dict[str, Any] = {"cwd": folder, "env": environment | {"PGDATA": str(folder), "LC_ALL": "C"}}
    if is_root():
        # PostgreSQL refuses to run as root.
        account = pwd.getpwnam("nobody")
        options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        if sys.platform == "linux":
            # The process enters the folder while still root, and this path then works without access to the folder's
            # parents.
            options["env"]["PGDATA"] = "/proc/self/cwd"
    return options


def _run(folder: Path, program: str, *arguments: str, stdin: str = "") -> None:
    command = [_program(program), *arguments]
    try:
        subprocess.run(command, input=stdin, text=True, capture_output=True, check=True, **_process_options(folder))
    except PermissionError as error:
        raise UnavailableError(
            f"The database's account may not run {command[0]}: set BRAIN_CACHE to a folder that every user can read."
        ) from error
    except subprocess.CalledProcessError as error:
        raise UnavailableError(
            f"Could not create the database ({_one_line(error.stderr)}): fix that, or set BRAIN_HOME to another folder."
        ) from error


def _download() -> None:
    import asyncio
    import tempfile

    import rattler

    async def fetch(downloads: Path) -> None:
        records = await rattler.solve(
            ["conda-forge"],
            PACKAGES,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
            channel_relations="disabled",
        )
        await rattler.install(records, prefix(), cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())

    sys.stderr.write(f"Fetching PostgreSQL {MAJOR_VERSION} and pgvector (about 40 MB) into {prefix()}\n")
    shutil.rmtree(prefix(), ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=cache_dir()) as downloads:
        try:
            asyncio.run(fetch(Path(downloads)))
        except Exception as error:  # rattler's errors have no base class of their own
            raise UnavailableError(
                f"Could not download PostgreSQL from conda-forge ({_one_line(str(error))}): "
                "check the network and try again, or set DATABASE_URL to a PostgreSQL with pgvector."
            ) from error


def _prune() -> None:
    """Headers, static libraries and manuals are of no use to a running server."""
    for folder in ("include", "man", "share/man", "share/doc"):
        shutil.rmtree(prefix() / folder, ignore_errors=True)
    for library in prefix().glob("lib/*.a"):
        library.unlink()


def _one_line(text: str) -> str:
    return " ".join(text.split())[:300]
