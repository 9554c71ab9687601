"""Lists the files that the paths on a command line stand for, by the source that each belongs to."""

import os
import re
import subprocess
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from brain.transfer.importers.documents.obsidian import MARKER
from brain.transfer.importers.files import File, describe, printable
from brain.transfer.importers.readers import SUFFIXES
from brain.transfer.sources import git
from brain.transfer.sources.ignore_rules import IgnoreRules, is_hidden
from brain.transfer.sources.listing import ListedFile, SourceListing, digest_of
from memories.sources.models import SourceKind


def _marks(folder: Path) -> list[str]:
    """The inode and time of creation of a folder and those above it. On Linux, Python does not give that time."""
    options = ["-f", "%i %B"] if sys.platform == "darwin" else ["-c", "%i %.9W"]
    try:
        lines = subprocess.check_output(["stat", *options, folder, *folder.parents], text=True, stderr=subprocess.PIPE)
    except (OSError, subprocess.CalledProcessError):
        return []
    # Without the time, an inode says nothing: the next new folder gets that of a deleted one.
    return [line if re.fullmatch(r"\d+ [1-9][\d.,]+", line) else "" for line in lines.splitlines()[:100]]


@dataclass
class Folder:
    """A repository, a plain folder, or some files that lie side by side."""

    top: Path
    kind: str
    asked: list[Path] = field(default_factory=list)
    # By their paths within `top`.
    files: dict[str, File] = field(default_factory=dict)
    # A path, and why it cannot be read.
    failures: dict[Path, str] = field(default_factory=dict)
    other_formats: int = 0
    ignored: int = 0
    holds_repositories: bool = False

    def __post_init__(self) -> None:
        self.rules = IgnoreRules(self._read)

    def _read(self, path: PurePosixPath) -> bytes:
        try:
            return (self.top / path).read_bytes()
        except OSError:
            return b""

    def within(self, path: Path) -> PurePosixPath:
        return PurePosixPath(path.relative_to(self.top))

    def name_of(self, path: Path) -> str:
        return "" if path == self.top else printable(str(self.within(path)))

    def add(self, path: Path, *, is_incidental: bool) -> None:
        try:
            status = path.stat()
        except OSError as error:
            self.failures[path] = describe(error)
            return
        if not path.is_file():
            self.failures[path] = "It is not an ordinary file."
            return
        name, modified_at = self.name_of(path), datetime.fromtimestamp(status.st_mtime, UTC)
        self.files[name] = File(
            PurePosixPath(name), status.st_size, modified_at, lambda: path.open("rb"), is_incidental
        )

    def walk(self, start: Path) -> Iterator[Path]:
        """Adds the files below `start`, and gives the repositories there, which are sources of their own."""

        def note(error: OSError) -> None:
            self.failures[Path(error.filename)] = describe(error)

        def wanted(parent: str, names: list[str], *, is_folder: bool) -> list[Path]:
            paths = [Path(parent, name) for name in sorted(names) if not is_hidden(name)]
            kept = [path for path in paths if not self.rules.names(self.within(path), is_folder=is_folder)]
            self.ignored += len(paths) - len(kept)
            return kept

        for parent, folders, names in os.walk(start, onerror=note):
            below = wanted(parent, folders, is_folder=True)
            repositories = [path for path in below if os.path.lexists(path / ".git") and not path.is_symlink()]
            folders[:] = [path.name for path in below if path not in repositories]
            self.holds_repositories |= bool(repositories)
            yield from repositories
            if os.path.lexists(marker := Path(parent, MARKER)) and not marker.is_symlink():
                self.add(marker, is_incidental=True)
            for path in wanted(parent, names, is_folder=False):
                # A link in a cloned repository could lead to any file on this machine.
                leads_out = path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(self.top)
                if leads_out and self.kind == SourceKind.REPOSITORY:
                    self.ignored += 1
                elif path.suffix.lower() in SUFFIXES:
                    self.add(path, is_incidental=True)
                else:
                    self.other_formats += 1

    def listing(self) -> SourceListing:
        """Reads every file once, for its digest."""
        listing, dates = SourceListing(kind=self.kind, folder=printable(str(self.top))), {}
        asked = [self.name_of(path) for path in self.asked]
        if self.kind == SourceKind.REPOSITORY:
            listing.remote, listing.first_commit = git.remote(self.top), git.first_commit(self.top)
            listing.edition = git.edition(self.top)
            dates = {printable(name): date for name, date in git.commit_dates(self.top, asked).items()}
        else:
            listing.marks = _marks(self.top)
        for name, file in self.files.items():
            try:
                with file.open() as stream:
                    digest = digest_of(stream)
            except OSError as error:
                self.failures[self.top / name] = describe(error)
                continue
            time, is_incidental = dates.get(name, file.modified_at), file.is_incidental
            listing.files.append(
                ListedFile(path=name, size=file.size, digest=digest, modified_at=time, is_incidental=is_incidental)
            )
        listing.whole = [name for name in asked if name not in self.files]
        listing.unread = [self.name_of(path) for path in self.failures]
        return listing


def _home_of(path: Path, *, is_folder: bool) -> Folder:
    start = path if is_folder else path.parent
    if top := git.top_of(start):
        repository = Folder(top, SourceKind.REPOSITORY)
        # What git ignores is no part of the repository, but may be asked for by name.
        if not repository.rules.covers(repository.within(path), is_folder=is_folder):
            return repository
    return Folder(start, SourceKind.FOLDER if is_folder else SourceKind.FILES)


def find_folders(paths: Collection[Path], *, commits: bool = False) -> list[Folder]:
    found: dict[tuple[Path, str], Folder] = {}
    waiting = list(paths)
    for given in waiting:
        # Path.is_dir raises where it may not look.
        is_folder = os.path.isdir(given)  # noqa: PTH112
        path = Path(os.path.realpath(given)) if is_folder else Path(os.path.realpath(given.parent), given.name)
        home = _home_of(path, is_folder=is_folder)
        folder = found.setdefault((home.top, home.kind), home)
        folder.asked.append(path)
        if is_folder:
            waiting.extend(folder.walk(path))
        else:
            folder.add(path, is_incidental=False)
    for folder in found.values() if commits else ():
        if folder.kind == SourceKind.REPOSITORY and (log := git.log_file(folder.top)):
            folder.files[str(log.path)] = log
    return list(found.values())
