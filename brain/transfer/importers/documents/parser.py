"""A document as a whole: its title, its date and its blocks. Other formats are first turned into Markdown."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from django.conf import settings

from accounts.errors import InvalidError
from brain.transfer.importers import dates
from brain.transfer.importers.contents import PassageDraft, ReaderContext
from brain.transfer.importers.conversion import DOCUMENT_CONVERTERS, convert
from brain.transfer.importers.documents import notion, obsidian
from brain.transfer.importers.documents.blocks import LONGEST_NAME, Block, Line, Outline, parse_blocks, parse_line
from brain.transfer.importers.documents.fields import DATE_NAMES, UPDATE_NAMES, field_name, split_field
from brain.transfer.importers.documents.front_matter import Values, split_front_matter
from brain.transfer.importers.documents.passages import DocumentPassage
from brain.transfer.importers.files import File
from brain.transfer.importers.texts import check_document_size, read_text, tidy

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mdx")
TEXT_SUFFIXES = (".txt", ".text")
DOCUMENT_SUFFIXES = (*MARKDOWN_SUFFIXES, *TEXT_SUFFIXES, *DOCUMENT_CONVERTERS)

_HEAD_SECTIONS = {"metadata", "meta", "details", "info", "status", "date", "header"}
_SECTIONS = {"decision", "context", "context and problem statement", "summary", "overview", *_HEAD_SECTIONS}
# Further down, "Date:" is more likely to belong to something that the text quotes.
_HEAD_BLOCKS = 8
# Front matter is copied into each memory. The copies may total this many times the size limit of a document.
_REPEATED = 10
# The most words that a date has: a weekday, a month and a zone.
_WORDS_IN_A_DATE = 3
_WHOLE_SENTENCE = re.compile(r"[^a-z].*[.!?]")


@dataclass
class ParsedDocument:
    file: File
    title: str
    # Their headings leave out the title.
    blocks: list[Block]
    front_matter: Values = field(default_factory=dict)
    # Only what the file or its name states.
    date: datetime | None = None
    updated_at: datetime | None = None
    # What it is called if it has no title: in a vault, the name of its file.
    fallback_title: str = ""
    in_vault: bool = False
    # What was left out, for the report.
    notes: list[str] = field(default_factory=list)

    @property
    def subject(self) -> str:
        return self.title or self.fallback_title

    @property
    def occurred_at(self) -> datetime:
        return self.date or self.updated_at or self.file.modified_at

    def values(self, names: Collection[str]) -> Iterator[tuple[Line | None, Line]]:
        """Yields (line, value) for these names in the document's head. The line is None for front matter."""
        for name in names:
            yield from ((None, parse_line(text)) for text in self.front_matter.get(name, ()))
        for number, block in enumerate(self.blocks[:_HEAD_BLOCKS]):
            section = field_name(block.headings[-1]) if block.headings else ""
            if block.kind != "code" and (not section or not number or section in _HEAD_SECTIONS):
                for line in block.lines:
                    name, value = split_field(line.text)
                    if name in names or section in names:
                        yield line, Line(value if name in names else line.text, line.links)

    def drop(self, lines: Collection[Line | None]) -> None:
        # By identity: the same words further down are part of the text.
        gone = {id(line) for line in lines}
        blocks = (replace(b, lines=tuple(line for line in b.lines if id(line) not in gone)) for b in self.blocks)
        self.blocks = [block for block in blocks if block.lines]

    def take_date(self, names: Collection[str], order: dates.Order) -> datetime | None:
        for name in names:
            for line, value in self.values([name]):
                says_more = len(re.findall(r"[^\W\d]{3,}", value.text)) > _WORDS_IN_A_DATE
                # Skip a sentence that merely stands in a section called "Date".
                if says_more and line and line.text == value.text:
                    continue
                if date := dates.stated_date(value.text, order):
                    self.drop([] if says_more or re.search(r"[^\W\d]:", value.text) else [line])
                    return date
        return None

    def drafts(self, passages: list[DocumentPassage], *, title: str) -> list[PassageDraft]:
        told = {"title", *DATE_NAMES}
        metadata = {name: v[0] if len(v) == 1 else v for name, v in self.front_matter.items() if name not in told}
        if len(json.dumps(metadata)) * len(passages) > _REPEATED * settings.MAX_DOCUMENT_BYTES:
            limit = f"{_REPEATED} times BRAIN_MAX_DOCUMENT_BYTES"
            raise InvalidError(f"In each of its memories, its front matter would come to over {limit}: split it.")
        return [
            PassageDraft(
                text=passage.text,
                heading=" > ".join(filter(None, (title, *passage.headings)))[:LONGEST_NAME],
                kind=passage.kind,
                metadata=metadata | passage.metadata,
            )
            for passage in passages
        ]


def headed(file: File, title: str, blocks: list[Block], front_matter: Values, order: dates.Order) -> ParsedDocument:
    """The document, with its dates taken out of its text."""
    document = ParsedDocument(file, title, blocks, front_matter)
    document.date = document.take_date(DATE_NAMES, order) or dates.find_date(notion.without_id(file.path.stem), order)
    document.updated_at = document.take_date(UPDATE_NAMES, order)
    return document


def _note_per_line(block: Block) -> list[Block]:
    """Wrapping would not end every line with a sentence."""
    if block.kind == "paragraph" and all(_WHOLE_SENTENCE.fullmatch(line.text) for line in block.lines):
        return [replace(block, lines=(line,)) for line in block.lines]
    return [block]


def _parsed(file: File, body: str, front_matter: Values, order: dates.Order, *, markup: bool) -> ParsedDocument:
    outline = parse_blocks(body, markup=markup)
    blocks = outline.blocks
    if not markup:
        blocks = [part for block in blocks for part in _note_per_line(block)]
    title = _title(outline, parse_line(front_matter.get("title", [""])[0]).text[:LONGEST_NAME])
    blocks = [replace(b, headings=b.headings[1:]) if b.headings[:1] == (title,) else b for b in blocks]
    return headed(file, title, blocks, front_matter, order)


def _converted(file: File, converter: str, context: ReaderContext) -> ParsedDocument:
    result = convert(file, converter)
    check_document_size(len(result.markdown.encode()))
    context.orders_seen.update(dates.orders_in(result.text))
    document = _parsed(file, tidy(result.markdown), {}, context.date_order, markup=True)
    return replace(document, fallback_title=tidy(result.title)[:LONGEST_NAME], notes=result.notes)


def read_document(file: File, context: ReaderContext) -> ParsedDocument:
    suffix, order = file.path.suffix.lower(), context.date_order
    if converter := DOCUMENT_CONVERTERS.get(suffix):
        return _converted(file, converter, context)
    front_matter, body = split_front_matter(read_text(file))
    if suffix not in MARKDOWN_SUFFIXES:
        return _parsed(file, body, front_matter, order, markup=False)
    in_vault = obsidian.is_in_vault(file.path, body, context.files)
    plain = obsidian.as_markdown(body, in_vault=in_vault)
    if plain.tags:
        front_matter["tags"] = list(dict.fromkeys([*front_matter.get("tags", ()), *plain.tags]))
    document = _parsed(file, plain.markdown, front_matter, order, markup=True)
    if in_vault or obsidian.has_properties(front_matter):
        document.in_vault, document.fallback_title = True, file.path.stem
    if plain.comments:
        document.notes.append(f"Obsidian's %%comments%% are left out: {plain.comments}.")
    return document


def _title(outline: Outline, stated: str) -> str:
    """The first heading, if it spans the text. Some writers set a title and its sections at one level."""
    first = outline.first_heading
    others = [block.headings[0] for block in outline.blocks if block.headings and block.headings[0] != first]
    spans_all = field_name(first) not in _SECTIONS and (not others or field_name(others[0]) in _SECTIONS)
    return first if spans_all and (outline.first_level == 1 or not stated) else stated
