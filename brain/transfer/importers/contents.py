"""What a reader is given, and what it gives back. Readers use no database."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from accounts.errors import BrainError, InvalidError
from brain.transfer.importers.dates import Order
from brain.transfer.importers.files import File
from memories.drafts import Draft


@dataclass(frozen=True)
class ReaderContext:
    date_order: Order = ""
    # The source's files by path, for a format whose files refer to each other.
    files: Mapping[PurePosixPath, File] = field(default_factory=dict)
    # The stored text of the passage that has this key in one of these documents. None if there is no such passage,
    # and "" if it was taken back, deleted or faded.
    stored_text: Callable[[list[PurePosixPath], str], str | None] = lambda _paths, _key: None
    # Told the paths of a zip's files, before the first is read.
    on_members: Callable[[Iterable[PurePosixPath]], None] = lambda _paths: None
    # How many of a zip's files an earlier turn has stored.
    members_read: int = 0
    # A reader adds the orders of day and month in a converted file, whose bytes do not show them.
    orders_seen: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Problem:
    """A part of a file that cannot be imported, while the rest can."""

    message: str

    @classmethod
    def at(cls, place: str, error: BrainError) -> "Problem":
        return cls(f"{place}{f', {error.field}' if error.field else ''}: {error}")


@dataclass(frozen=True)
class Note:
    """Something for the report that is no failure, such as the file's encoding."""

    message: str


@dataclass(frozen=True)
class MemberEnd:
    """The end of one of a zip's files."""

    path: PurePosixPath


class ForeignError(InvalidError):
    """The file is sound, but holds something other than memories. In a folder, that is no failure."""


@dataclass(frozen=True, kw_only=True)
class PassageDraft(Draft):
    """A passage that will become a memory. Its date, `source` and `episode` default to its document's."""

    # A row's id or a message's time stamp. Without one, a passage is known by its text.
    key: str = ""
    # For a message about it, such as "Line 3".
    place: str = ""
    # Where its heading quotes the row that it continues: the heading to use if that row is withheld.
    plain_heading: str | None = None


@dataclass(frozen=True, kw_only=True)
class DocumentDraft:
    # Its file's path. Where a file holds several, each has its own: "export.zip/Plans.md", "issues.json#42".
    path: PurePosixPath
    # In the order written. It may be a stream: it is consumed once, before the reader's next document.
    passages: Iterable[PassageDraft | Problem]
    title: str = ""
    # Only what the document states. Without one, it has the date of its file.
    date: datetime | None = None
    # Its own web address, such as an issue's.
    url: str = ""
    # One person's chat with an assistant, which is private unless they say otherwise.
    is_personal: bool = False
    # True for a log, such as a chat, where a passage that is missing from a later file is not superseded.
    is_log: bool = False


Content = DocumentDraft | Problem | Note | MemberEnd
