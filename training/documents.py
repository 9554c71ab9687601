"""Real documents as training examples. The labels in `prose/` point into texts that are kept elsewhere."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from graph import ontology
from graph.extraction.findings import PassageInContext
from graph.extraction.windows import Place, Window, windows
from training.labels import PRODUCT_KEY, Example, LabelError, LabelledRelation, LabelledSpan

LABELS = Path(__file__).parent / "prose"
_WORD = re.compile(r"[^\W_]+")
_LINK = re.compile(r"\]\([^)]*\)|https?://\S+")
_NAME_PIECE = re.compile(r"[^\W_]+|[+#]")


@dataclass(frozen=True)
class Thing:
    key: str
    types: list[str]
    must: bool
    names: list[str]
    # Where its names mean it, if they are also ordinary words.
    within: list[Place]


@dataclass(frozen=True)
class Statement:
    relation: LabelledRelation
    # The line that states it.
    line: Place


@dataclass(frozen=True)
class Document:
    team: str
    product: str
    path: Path
    text: str
    things: list[Thing]
    statements: list[Statement]


def _document(source: dict[str, Any], labels: dict[str, Any], folder: Path) -> Document:
    path = folder / source["team"] / labels["file"]
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != labels["sha256"]:
        raise LabelError(f"{path} is not the text that was labelled: take it from commit {source['commit']}.")
    text = content.decode()
    things = [
        Thing(str(number or PRODUCT_KEY), types, bool(must), [text[start:end] for start, end in names], within)
        for number, (types, must, names, within) in enumerate(labels["entities"])
    ]
    things[0].names.append(source["product"])
    statements = [
        Statement(LabelledRelation(things[first].key, kind, things[second].key, phase, bool(must)), line)
        for first, kind, second, phase, must, line in labels["relations"]
    ]
    return Document(source["team"], source["product"], path, text, things, statements)


def read_documents(folder: Path) -> Iterator[Document]:
    for source in json.loads((LABELS / "sources.json").read_text(encoding="utf-8")):
        for line in (LABELS / f"{source['team']}.jsonl").read_text(encoding="utf-8").splitlines():
            yield _document(source, json.loads(line), folder)


def _pattern(name: str) -> re.Pattern[str]:
    """One capitalised word is matched in that case only: "Go" is not "go"."""
    pieces = _NAME_PIECE.findall(_LINK.sub("", name))
    flags = re.NOFLAG if len(pieces) == 1 and not name.islower() else re.IGNORECASE
    return re.compile(r"(?<![^\W_])" + r"[\W_]{0,6}".join(map(re.escape, pieces)) + r"(?![^\W_])", flags)


class _Projection:
    """Carries a document's labels over to its windows, whose text has lost its markup."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.words = list(_WORD.finditer(_LINK.sub(lambda link: " " * len(link[0]), document.text)))
        self.matcher = SequenceMatcher(b=[word[0] for word in self.words], autojunk=False)
        self.patterns = [(thing, _pattern(name)) for thing in document.things for name in thing.names]
        self.related = frozenset((each.relation.source, each.relation.target) for each in document.statements)

    def origins(self, window: Window) -> dict[int, int]:
        """For the start of each word of the body, where that word stands in the document."""
        words = list(_WORD.finditer(window.text, len(window.context)))
        self.matcher.set_seq1([word[0] for word in words])
        blocks = self.matcher.get_matching_blocks()
        return {words[a + n].start(): self.words[b + n].start() for a, b, size in blocks for n in range(size)}

    def spans(self, window: Window, origins: dict[int, int]) -> list[LabelledSpan]:
        found = [
            LabelledSpan(*match.span(), thing.types[0], thing.key, thing.must)
            for thing, pattern in self.patterns
            for match in pattern.finditer(window.text)
            if not thing.within
            or match.start() not in origins
            or any(start <= origins[match.start()] < end for start, end in thing.within)
        ]
        kept: list[LabelledSpan] = []
        for span in sorted(found, key=lambda span: span.start - span.end):
            alike = (other for other in kept if (other.type in ontology.CLAUSES) == (span.type in ontology.CLAUSES))
            if all(span.end <= other.start or other.end <= span.start for other in alike):
                kept.append(span)
        return sorted(kept, key=lambda span: (span.start, -span.end))

    def _is_stated(self, line: Place, window: Window, origins: dict[int, int]) -> bool:
        words = " ".join(_WORD.findall(_LINK.sub("", self.document.text[line[0] : line[1]])))
        nearest_heading = " ".join(_WORD.findall(window.context.partition("\n")[0].rpartition(" > ")[2]))
        return words == nearest_heading or any(line[0] <= origin < line[1] for origin in origins.values())

    def example(self, window: Window) -> Example:
        document, origins = self.document, self.origins(window)
        spans = self.spans(window, origins)
        keys = {PRODUCT_KEY, *(span.key for span in spans)}
        relations = dict.fromkeys(
            each.relation
            for each in document.statements
            if {each.relation.source, each.relation.target} <= keys and self._is_stated(each.line, window, origins)
        )
        unjudged = frozenset(pair for pair in self.related if set(pair) <= keys)
        return Example(document.team, window.text, tuple(spans), tuple(relations), document.product, unjudged)


def examples_of(document: Document, tokenizer: Tokenizer) -> Iterator[Example]:
    """Cut by the importer itself, so that the network learns from what it will be given. Django must be set up."""
    from brain.transfer.importers.readers.prose import markdown_passages

    projection, previous = _Projection(document), ("", "")
    for heading, text in markdown_passages(document.text, document.path.name):
        passage = PassageInContext(
            text, datetime.now(UTC), heading=heading, before=previous[1] * (previous[0] == heading)
        )
        yield from map(projection.example, windows(tokenizer, passage))
        previous = heading, text
