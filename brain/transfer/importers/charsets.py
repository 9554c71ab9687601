"""The one place where a file's bytes become text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

import chardet

from accounts.errors import InvalidError
from brain.transfer.importers.files import File

# The encodings in use today. Given all that it knows, chardet takes a short Western text for a DOS code page.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1250 cp1251 cp1252 cp1253 cp1254 "
    "cp1255 cp1256 cp932 cp949 euc-jp gb18030 big5 mac-turkish"
).split()
# What follows the sample may go beyond ASCII. Mac Turkish stands in for Mac Roman, which would win over cp1252 for an
# English "don't".
_MEANT = {"ascii": "utf-8", "MacTurkish": "MacRoman"}
_SAMPLE_BYTES = 2_000_000


def check_encoding(name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), name or "utf-8")
    except (LookupError, ValueError) as error:
        raise InvalidError("It must be an encoding's name, such as utf-8 or cp1252.", field="encoding") from error


def encoding_of(file: File) -> str:
    """The one that the user named, or else chardet's guess."""
    if file.encoding:
        check_encoding(file.encoding)
        return file.encoding
    with file.open() as stream:
        # To chardet, the escapes in a terminal's colour codes are a sign of binary data.
        sample = stream.read(_SAMPLE_BYTES + 1).replace(b"\x1b", b" ")
    guess = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
    if guess["encoding"] is None:
        raise InvalidError("It is not a text file. If it is, name its encoding with --encoding.")
    return _MEANT.get(guess["encoding"], guess["encoding"])


@contextmanager
def open_text(file: File) -> Iterator[TextIO]:
    """A stream whose lines end in a line feed, however they were saved."""
    encoding = encoding_of(file)
    with io.TextIOWrapper(file.open(), encoding) as text:
        try:
            yield text
        except UnicodeError as error:
            raise InvalidError(f"It is not all {encoding}: it is damaged or cut short, or needs --encoding.") from error
