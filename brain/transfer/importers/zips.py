"""Opens zips, within limits that are checked before anything is unpacked. No member is written to disk."""

import io
import re
import zlib
from collections.abc import Collection
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from django.conf import settings

from accounts.errors import InvalidError
from brain.transfer.importers.converters import PROTECTED
from brain.transfer.importers.files import File, printable
from brain.transfer.sources.ignore_rules import is_hidden_path

# What a damaged zip raises, when it is opened or at any later read.
DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
# Notion wraps an export in a zip or a folder whose name is new each time.
_WRAPPER = re.compile(r"(?:[\da-f-]{36}_)?Export(?:Block)?-[\da-f-]{36}(?:-Part-\d+)?(?:\.zip)?")
_DIRECTORY_BYTES_A_FILE = 250


def _too_many() -> InvalidError:
    return InvalidError(f"A zip may hold {settings.MAX_ZIP_FILES:,} files at most (BRAIN_MAX_ZIP_FILES).")


class _ShortReads:
    """ZipFile takes its whole directory in one read, and builds an object for each entry before it can be counted."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.is_listed = False

    def read(self, size: int = -1) -> bytes:
        if not self.is_listed and size > max(settings.MAX_ZIP_FILES * _DIRECTORY_BYTES_A_FILE, 2**17):
            raise _too_many()
        return self.stream.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def open_zip(stream: IO[bytes]) -> ZipFile:
    guarded = _ShortReads(stream)
    archive = ZipFile(cast("IO[bytes]", guarded))
    guarded.is_listed = True
    if len(archive.infolist()) > settings.MAX_ZIP_FILES:
        raise _too_many()
    return archive


def check_unpacked(size: int) -> None:
    if size > settings.MAX_UNPACKED_BYTES:
        limit = f"{settings.MAX_UNPACKED_BYTES:,} bytes at most (BRAIN_MAX_UNPACKED_BYTES)"
        raise InvalidError(f"Unpacked, it may have {limit}: split it, or import its files from a folder.")


def _open(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise InvalidError(PROTECTED)
    # Only these two are unpacked a piece at a time, and so stop at the size that the zip states.
    if member.compress_type not in {ZIP_STORED, ZIP_DEFLATED}:
        raise InvalidError("It is packed by an unusual method: unpack it, or zip it again with the default.")
    return archive.open(member)


def _name(member: ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and ZipFile then takes them for DOS's code page."""
    try:
        return member.filename if member.flag_bits & 0x800 else member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _time(member: ZipInfo, file: File) -> datetime:
    try:
        return datetime(*member.date_time, tzinfo=UTC) if member.date_time[0] > 1980 else file.modified_at
    except ValueError:
        return file.modified_at


def members(archive: ZipFile, file: File, suffixes: Collection[str], *, unpacked: int = 0) -> tuple[list[File], int]:
    """The files that have one of the suffixes, and how many others there are. It looks into the zips in a zip, once."""
    found, others = list[File](), 0
    for member in archive.infolist():
        parts = [part for part in printable(_name(member)).replace("\\", "/").split("/") if part.strip(".")]
        if member.is_dir() or not parts or is_hidden_path(parts):
            continue
        suffix = PurePosixPath(parts[-1]).suffix.lower()
        if suffix not in suffixes:
            others += 1
            continue
        check_unpacked(unpacked := unpacked + member.file_size)
        path = file.path.joinpath(*(part for part in parts if not _WRAPPER.fullmatch(part)))
        inner = File(
            path,
            member.file_size,
            _time(member, file),
            partial(_open, archive, member),
            is_incidental=True,
            encoding=file.encoding,
        )
        if suffix == ".zip":
            with inner.open() as stream:
                within = open_zip(io.BytesIO(stream.read()))
            files, count = members(within, inner, set(suffixes) - {".zip"}, unpacked=unpacked)
            unpacked += sum(each.size for each in files)
            found, others = found + files, others + count
        else:
            found.append(inner)
        if len(found) + others > settings.MAX_ZIP_FILES:
            raise _too_many()
    return found, others
