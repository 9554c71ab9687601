"""Word, PowerPoint and OpenDocument."""

import io
import re
from zipfile import ZipFile

import anydoc

from brain.transfer.importers.converters import PROTECTED, RAISED, ConversionError, Converted

_FOOTNOTE = re.compile(r"^\[\^(\d+)\]: (.*)", re.MULTILINE)
_REFERENCE = re.compile(r"(?<!\\)\[\^(\d+)\]")
# The text of a raised run, in Word and in PowerPoint.
_RAISED_RUN = re.compile(
    r'((?:<w:vertAlign w:val="superscript"|<w:position w:val="(?:[5-9]|\d\d)|<a:rPr [^<>]*baseline="[1-9])'
    r"(?:(?!</?[wa]:(?:r|p|rPrChange)[ >]).)*?<[wa]:t\b[^>]*>)([^<&]+)",
    re.DOTALL,
)


def _with_raised_digits(data: bytes) -> bytes:
    """The library has no raised style, so the digits are replaced before it reads them."""
    with ZipFile(io.BytesIO(data)) as old, ZipFile(saved := io.BytesIO(), "w") as new:
        for name in old.namelist():
            # Pictures are not read, and may be large.
            xml = "" if "/media/" in name else old.read(name).decode(errors="surrogateescape")
            new.writestr(
                name,
                _RAISED_RUN.sub(lambda run: run[1] + run[2].translate(RAISED), xml).encode(errors="surrogateescape"),
            )
    return saved.getvalue()


def _with_footnotes_in_place(markdown: str) -> str:
    """At the document's end, a footnote would lose its sentence and stand under the last heading."""
    notes = dict(_FOOTNOTE.findall(markdown))

    def placed(found: re.Match[str]) -> str:
        return " ({})".format(notes.pop(found[1]).replace("|", r"\|")) if found[1] in notes else found[0]

    return "\n\n".join([_REFERENCE.sub(placed, _FOOTNOTE.sub("", markdown)), *notes.values()])


def convert(data: bytes) -> Converted:
    # In these, the library keeps what a tracked change deleted: a price changed from 9 to 12 would read 912.
    if (kind := anydoc.format_from_bytes(data)) in {"doc", "rtf"}:
        raise ConversionError("It is in one of Word's old formats: save it as .docx.")
    notes = ["Its comments are left out."] if b"word/comments.xml" in data else []
    data = _with_raised_digits(data) if kind in {"docx", "pptx"} else data
    try:
        return Converted(_with_footnotes_in_place(anydoc.to_markdown_bytes(data)), notes=notes)
    except anydoc.EncryptedError as error:
        raise ConversionError(PROTECTED) from error
    except anydoc.ResourceLimitError as error:
        raise ConversionError(f"It is too large to convert ({error}): split it.") from error
