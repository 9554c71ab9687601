"""A file to import, whether it lies on disk or was uploaded."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath
from typing import IO


@dataclass(frozen=True)
class File:
    # Relative to its source.
    path: PurePosixPath
    size: int
    modified_at: datetime
    open: Callable[[], IO[bytes]] = field(compare=False)
    # True if it was found by walking a folder, and not named by the user.
    is_incidental: bool = False
    # What the user says that its text is encoded in.
    encoding: str = ""


def printable(path: str) -> str:
    """A name may hold any bytes, and macOS spells its accents in another way."""
    return "".join(char if char.isprintable() else " " for char in unicodedata.normalize("NFC", path))


def describe(error: OSError) -> str:
    return f"{error.strerror or 'It cannot be read'}."
