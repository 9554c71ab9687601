"""What git knows of a work tree. Without git, or without a commit, it knows nothing."""

import io
import json
import os
import re
import shutil
import subprocess
from collections.abc import Collection
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath

from brain.transfer.importers.files import File
from brain.transfer.importers.readers.git_log import SUFFIX

_LOG_FIELDS = {"hash": "%H", "author": "%aN", "date": "%aI", "message": "%B"}
# git@host:team/shop.git, ssh://git@host:22/team/shop and https://user:secret@host/team/shop.git
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://)?(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+)(?::\d+/|[:/])/?([\w.~%/-]+?)(?:\.git)?/?"
)


def top_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)


def _git(top: Path, *words: str) -> str:
    if not (program := shutil.which("git")):
        return ""
    # A git hook sets these for its own repository.
    env = {name: value for name, value in os.environ.items() if name not in {"GIT_DIR", "GIT_INDEX_FILE"}}
    # The two settings would run programs that the repository names.
    options = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--no-optional-locks"]
    command = [program, "-C", str(top), *options, "--literal-pathspecs", *words]
    done = subprocess.run(command, capture_output=True, check=False, env=env)
    return "" if done.returncode else os.fsdecode(done.stdout)


def _time(seconds: str) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)


def remote(top: Path) -> str:
    """Its host and path, without any credentials."""
    match = _REMOTE.fullmatch(_git(top, "remote", "get-url", "origin").strip())
    return f"{match[1].lower()}/{match[2]}" if match else ""


def first_commit(top: Path) -> str:
    if _git(top, "rev-parse", "--is-shallow-repository").strip() != "false":
        return ""
    return _git(top, "rev-list", "--max-parents=0", "--first-parent", "HEAD").strip()


def edition(top: Path) -> datetime | None:
    seconds = _git(top, "log", "-1", "--format=%ct").strip()
    return _time(seconds) if seconds else None


def log_file(top: Path) -> File | None:
    """The commit messages, oldest first, as JSON Lines."""
    fields = f"--format={'%x00'.join(_LOG_FIELDS.values())}"
    log = _git(top, "log", "-z", "--no-merges", "--reverse", "--no-notes", "--encoding=UTF-8", fields, "--", ".")
    values = iter(os.fsencode(log).decode(errors="replace").split("\0")[:-1])
    commits = zip(*[values] * len(_LOG_FIELDS), strict=False)
    data = "".join(f"{json.dumps(dict(zip(_LOG_FIELDS, each, strict=True)))}\n" for each in commits).encode()
    changed = edition(top) if data else None
    return File(PurePosixPath(f"commits{SUFFIX}"), len(data), changed, partial(io.BytesIO, data)) if changed else None


def commit_dates(top: Path, paths: Collection[str]) -> dict[str, datetime]:
    """When each file within these paths was last committed. One that has been edited since is left out."""
    within = [path or "." for path in paths]
    dates: dict[str, datetime] = {}
    log = _git(top, "log", "--format=%x01%at", "--name-only", "--no-renames", "-z", "--", *within)
    for commit in log.split("\x01")[1:]:
        seconds, *names = commit.split("\0")
        for name in names if seconds.isdecimal() else ():
            dates.setdefault(name.removeprefix("\n"), _time(seconds))
    for change in _git(top, "status", "--porcelain", "--no-renames", "-uall", "-z", "--", *within).split("\0"):
        dates.pop(change[3:], None)
    return dates
