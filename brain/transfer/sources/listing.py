"""What a source holds now. The command makes a listing where the files lie, and Brain compares it with what it has."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath
from typing import IO


@dataclass(frozen=True, kw_only=True)
class ListedFile:
    # Within the listing's `folder`.
    path: str
    size: int
    digest: str
    modified_at: datetime
    # True if it was found by walking a folder, and not named by the user.
    is_incidental: bool = False


@dataclass(kw_only=True)
class SourceListing:
    kind: str
    # The absolute path of a folder or a repository, after "HOST:" if that is another machine's.
    folder: str = ""
    # For a plain folder and each folder above it, what stays the same when it is moved. Empty where it is unknown.
    marks: list[str] = field(default_factory=list)
    # A name that the user chose for the source.
    name: str = ""
    remote: str = ""
    first_commit: str = ""
    # When a repository's latest commit was made.
    edition: datetime | None = None
    files: list[ListedFile] = field(default_factory=list)
    # The folders that are listed whole, so that a file missing from them is gone. "" is the top one.
    whole: list[str] = field(default_factory=list)
    # Files and folders that may still be there, though they are not listed.
    unread: list[str] = field(default_factory=list)
    # The folders of stored sources that are no longer on the listing's machine.
    vanished: list[str] = field(default_factory=list)
    # Set by Brain when the folder is a copy of a known source, with only versions of files that were imported before.
    is_copy: bool = False

    @property
    def places(self) -> dict[str, str]:
        """The paths of the marked folders, by their marks."""
        path = PurePosixPath(self.folder)
        return {mark: str(each) for mark, each in zip(self.marks, (path, *path.parents), strict=False) if mark}

    def would_list(self, path: str) -> bool:
        return any(is_within(path, top) for top in self.whole) and not any(is_within(path, top) for top in self.unread)


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder.rstrip('/')}/")


def vanished(folders: Iterable[str], host: str = "") -> list[str]:
    """Those that were on this machine and are gone. `host` is "HOST:" if Brain runs on another."""
    return [each for each in folders if each.startswith(f"{host}/") and not os.path.lexists(each.removeprefix(host))]


def digest_of(stream: IO[bytes]) -> str:
    return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
