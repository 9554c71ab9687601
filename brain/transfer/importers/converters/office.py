"""Word, PowerPoint and OpenDocument."""

import re

import anydoc

from brain.transfer.importers.converters import PROTECTED, ConversionError, Converted

_FOOTNOTE = re.compile(r"^\[\^(\d+)\]: (.*)", re.MULTILINE)
_REFERENCE = re.compile(r"(?<!\\)\[\^(\d+)\]")


def _with_footnotes_in_place(markdown: str) -> str:
    """At the document's end, a footnote would lose its sentence and stand under the last heading."""
    notes = dict(_FOOTNOTE.findall(markdown))

    def placed(found: re.Match[str]) -> str:
        return " ({})".format(notes.pop(found[1]).replace("|", r"\|")) if found[1] in notes else found[0]

    return "\n\n".join([_REFERENCE.sub(placed, _FOOTNOTE.sub("", markdown)), *notes.values()])


def convert(data: bytes) -> Converted:
    # In these, the library keeps what a tracked change deleted: a price changed from 9 to 12 would read 912.
    if anydoc.format_from_bytes(data) in {"doc", "rtf"}:
        raise ConversionError("It is in one of Word's old formats: save it as .docx.")
    notes = ["Its comments are left out."] if b"word/comments.xml" in data else []
    try:
        return Converted(_with_footnotes_in_place(anydoc.to_markdown_bytes(data)), notes=notes)
    except anydoc.EncryptedError as error:
        raise ConversionError(PROTECTED) from error
    except anydoc.ResourceLimitError as error:
        raise ConversionError(f"It is too large to convert ({error}): split it.") from error
