"""A table's rows as memories, whether it came as CSV or in a workbook."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import PurePosixPath
from statistics import median_low
from typing import Any

from django.conf import settings

from accounts.errors import InvalidError
from brain.transfer.importers import dates, messages
from brain.transfer.importers.contents import (
    Content,
    DocumentDraft,
    ForeignError,
    Note,
    PassageDraft,
    Problem,
    ReaderContext,
)
from brain.transfer.importers.documents import notion
from brain.transfer.importers.documents.blocks import LONGEST_NAME
from brain.transfer.importers.documents.passages import at_sentences
from brain.transfer.importers.tables import rows, tickets, trackers
from brain.transfer.importers.tables.columns import KNOWN_NAMES, NOTHING, Columns, field_value, find_columns, fits
from memories.models import Scope

# A row's place, such as "Line 3", and its cells or what is wrong with it.
Cells = tuple[str, list[str] | InvalidError]

# How far down a header is looked for.
ROWS_ABOVE = 30
# Columns such as "updated_at", which change without the row's content changing.
_VOLATILE = re.compile(r"(?:last_)?(?:updated|modified|edited|viewed)(?:_(?:at|on|by|time|date))?")
_OPAQUE = re.compile(r"(?:\d+:)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=.*[a-f])[\da-f]{24,}", re.IGNORECASE)
_TICKET = re.compile(r"[A-Z][A-Z\d]*-\d+")
_NO_NAME = re.compile(r"(?:\S+ ){2,}\S+\.|\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{2,4}", re.DOTALL)
_METADATA_CELLS, _METADATA_CHARACTERS = 30, 100


def _span(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell), default=0)


def known(cells: Iterable[str]) -> int:
    return len(KNOWN_NAMES.intersection(map(rows.key_name, cells)))


def header_place(top: list[list[str]]) -> int:
    """Among a table's first rows that are not empty. A title above the header is narrower than the rows below."""
    spans = [_span(cells) for cells in top]
    counts = [known(cells) if sum(map(bool, cells)) > 1 else 0 for cells in top[:ROWS_ABOVE]]
    first = next(place for place, span in enumerate(spans) if span >= median_low(spans[place + 1 :] or [0]))
    best = counts.index(max(counts))
    if counts[best] > 1 and (best <= first or 2 * counts[best] > spans[best]):
        return best
    # A header may lack the name of its last column.
    is_short = first and 1 < spans[first - 1] == spans[first] - 1 and not top[first - 1][0].endswith(":")
    return first - 1 if is_short and known(top[first - 1]) >= known(top[first]) else first


def is_header(cells: list[str]) -> bool:
    """A table may have none. Its first row then has a date or a sentence where a name would be."""
    odd = sum(len(cell) > LONGEST_NAME or bool(_NO_NAME.fullmatch(cell)) for cell in cells)
    # A plan may have a column for each week.
    return bool(known(cells)) or not 0 < odd < 3


def notes_on(above: list[list[str]]) -> Iterator[Note]:
    if words := messages.one_line(" ".join(cell for cells in above for cell in cells), 200):
        yield Note(f"What stands above the header is left out: {words!r}.")


@dataclass
class _Table:
    columns: Columns
    title: str
    date_order: dates.Order
    people: dict[str, str]
    keys: rows.Keys = field(default_factory=rows.Keys)
    left_out: rows.LeftOut = field(default_factory=rows.LeftOut)

    def _tells(self, name: str, cell: str) -> bool:
        columns = self.columns
        if cell.casefold() in NOTHING or _VOLATILE.fullmatch(name) or _OPAQUE.fullmatch(cell[:100]):
            return False
        if name in rows.PRIVACY_FLAGS or rows.says_private(name, cell) or columns.is_export:
            return False
        return name != "id" or not columns.holds_memories or bool(_TICKET.fullmatch(cell))

    def _labelled(self, cells: dict[str, str]) -> list[str]:
        by_label: dict[str, list[str]] = {}
        for name, cell in cells.items():
            label = self.columns.labels[name]
            # Jira repeats a column for each of a ticket's labels.
            values = by_label.setdefault(re.sub(r"^Custom field \((.*)\)$", r"\1", label), [])
            values += [" ".join(cell.split())] if self._tells(name, cell) else []
        return [
            f"{label}: {piece}" if label else piece
            for label, values in by_label.items()
            if values
            for piece in at_sentences((", " if label else "; ").join(values), settings.PASSAGE_CHARACTERS)
        ]

    def _body(self, text: str) -> list[str]:
        if trackers.is_tracker(self.columns):
            markdown = trackers.jira_markdown(text, self.people) if trackers.is_jira(self.columns) else text
            return messages.pieces(markdown, is_markdown=True)
        return [text] if self.columns.holds_memories else at_sentences(text, settings.PASSAGE_CHARACTERS)

    def _fields(self, row: dict[str, str], rest: dict[str, str]) -> dict[str, Any]:
        """The memory's fields for a row. A valid date is moved out of `rest`, which holds the other cells."""
        columns = self.columns
        fields = {name: field_value(name, row.get(name, "")) for name in columns.fields - {"status"}}
        if columns.date in rest and (columns.holds_memories or fits("occurred_at", rest[columns.date])):
            fields["occurred_at"] = field_value("occurred_at", rest.pop(columns.date))
        if any(rows.says_private(name, cell) for name, cell in row.items()):
            fields["scope"] = Scope.PRIVATE
        extra = rest
        if not columns.holds_memories:
            short = (pair for pair in rest.items() if len(pair[0] + pair[1]) <= _METADATA_CHARACTERS)
            extra = dict(islice((pair for pair in short if not _VOLATILE.fullmatch(pair[0])), _METADATA_CELLS))
        if isinstance(given := fields.get("metadata") or {}, dict):
            fields["metadata"] = extra | given
        return {name: value for name, value in fields.items() if value != ""}

    def _drafts(self, place: str, row: dict[str, str]) -> Iterator[PassageDraft | Problem]:
        columns, is_tracker = self.columns, trackers.is_tracker(self.columns)
        spent = {columns.title, columns.body, *columns.fields}
        rest = {n: c for n, c in row.items() if n not in spent and not (is_tracker and trackers.is_bookkeeping(n))}
        fields = self._fields(row, rest)
        title = " ".join(row.get(columns.title, "").split())
        texts = tickets.texts(title, self._body(row.get(columns.body, "")), self._labelled(rest))
        if not texts and not columns.holds_memories:
            texts = ["; ".join(f"{columns.labels[name]}: {cell}" for name, cell in row.items())]
        heading = {} if columns.holds_memories else {"heading": self.title}
        first = rows.checked_draft(place, heading | fields | {"text": "".join(texts[:1])}, self.date_order)
        own_id = first.external_id or row.get(columns.key, "")
        key = self.keys.of(own_id, first.text, row)
        comments = trackers.jira_comments(row, self.people, self.date_order) if trackers.is_jira(columns) else ()
        said = list(messages.passages(comments))
        mark = key or hashlib.sha256(first.text.encode(errors="replace")).hexdigest()[:12]
        thread = {"thread": f"row {mark}"} if texts[1:] or said else {}
        yield replace(first, key=key, metadata=first.metadata | thread)
        name = " ".join(filter(None, (row.get(columns.key), title))) or first.text[:60]
        quoting = messages.one_line(" > ".join(filter(None, (self.title, name))))
        more = replace(first, heading=quoting, plain_heading=first.heading, external_id="", metadata=thread)
        for number, text in enumerate(texts[1:], 1):
            yield replace(more, text=text, key=messages.part_key(key, number))
        for number, each in enumerate(said, 1):
            if isinstance(each, Problem):
                yield each
            else:
                time = each.occurred_at or more.occurred_at
                yield replace(more, text=each.text, occurred_at=time, key=key and f"{key} comment {number}")

    def entries(self, found: Iterable[Cells]) -> Iterator[PassageDraft | Problem]:
        for place, cells in found:
            if isinstance(cells, InvalidError):
                yield Problem.at(place, cells)
                continue
            row = _named(self.columns, cells)
            if "status" in self.columns.fields and row.get("status", "").lower() in rows.RETRACTED:
                self.left_out.add(place)
                continue
            try:
                yield from self._drafts(place, row)
            except InvalidError as error:
                yield Problem.at(place, error)


def _named(columns: Columns, cells: list[str]) -> dict[str, str]:
    return {name: notion.without_addresses(cell) for name, cell in zip(columns.labels, cells, strict=False) if cell}


def document(
    path: PurePosixPath, title: str, header: list[str], read: Callable[[], Iterable[Cells]], context: ReaderContext
) -> Iterator[Content]:
    """`read` gives the rows under the header, each time that it is called. No row is wider than the header."""
    sample, size = list[list[str]](), 0
    # Ignore an error here: the second pass meets it again, and reports it.
    with suppress(InvalidError):
        for _, cells in islice(read(), rows.SAMPLE_ROWS):
            if isinstance(cells, list):
                sample.append(cells)
                if (size := size + len(cells) + sum(map(len, cells))) > settings.MAX_DOCUMENT_BYTES:
                    break
    columns = find_columns(header, sample)
    has_words = any(re.search(r"[^\W\d]{2}", cell) for cells in sample for cell in cells)
    if sample and not (has_words or columns.title or columns.body):
        raise ForeignError("It holds only numbers, and no memories.")
    named = [_named(columns, cells) for cells in sample]
    order = rows.date_order((row.get(columns.date) for row in named), context.date_order)
    people = {account: name for row in named for account, name in trackers.people(row).items()}
    table = _Table(columns, messages.one_line(title), order, people)
    yield DocumentDraft(path=path, title=table.title, passages=table.entries(read()))
    yield from table.left_out.notes()
