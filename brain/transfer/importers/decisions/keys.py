"""A record's key, and the record that a "Superseded by" line means.

A key comes from the file's name, because that is what a link from another record gives, even one that was imported
long before. So "0015-DNS-Infrastructure.md" and "ADR-15 dns infrastructure.md" are both "15-dns-infrastructure".
"""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from brain.transfer.importers.decisions.layout import Record
from brain.transfer.importers.documents.blocks import Line
from brain.transfer.importers.documents.parser import DOCUMENT_SUFFIXES

# Records that have a folder each are named by it.
_NAMELESS = {"readme", "index"}
_NUMBER = re.compile(r"(?:(?:the )?(?:m?adr|dr|rfc|decision|record)[-_ ]*)?#?(\d{1,8})(?![\d/]|-\d)", re.IGNORECASE)
_FILE_NAME = re.compile(r"\S+\.(?:md|markdown|txt|rst|adoc)\b", re.IGNORECASE)


def _slug(text: str) -> str:
    words = "-".join(re.findall(r"[^\W_]+", text.casefold()))
    return re.sub(r"^(?:(?:m?adr|dr|rfc|decision)-?)?0*(?=\d)", "", words)[:150]


def _path_slug(path: PurePosixPath) -> str:
    name = path.stem if path.suffix.lower() in DOCUMENT_SUFFIXES else path.name
    return _slug(path.parent.name if name.casefold() in _NAMELESS else name)


def key_of(record: Record) -> str:
    by_title = _slug(f"{'' if record.number is None else record.number} {record.title}")
    return (not record.in_log and _path_slug(record.document.file.path)) or by_title


def _number(slug: str) -> str:
    first = slug.partition("-")[0]
    return first if first.isdecimal() else ""


def wanted_by(reference: Line) -> str:
    """A whole slug if the reference links to a file; else a number, or the slug of a title."""
    for link in _links_in_order(reference):
        path, _, anchor = unquote(link).partition("#")
        if slug := _path_slug(PurePosixPath(path.partition("?")[0])) or _slug(anchor):
            return slug
    if name := _FILE_NAME.search(reference.text):
        return _path_slug(PurePosixPath(name[0]))
    number = _NUMBER.match(reference.text)
    return str(int(number[1])) if number else _slug(reference.text)


def _links_in_order(reference: Line) -> list[str]:
    """Where a line has several links, the one that carries the successor's number comes first."""
    number = _NUMBER.match(reference.text)
    wanted = str(int(number[1])) if number else None
    return sorted(reference.links, key=lambda link: _number(_path_slug(PurePosixPath(link))) != wanted)


def answers_to(slug: str, wanted: str) -> bool:
    return wanted in {slug, _number(slug), slug.removeprefix(f"{_number(slug)}-")}
