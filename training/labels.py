"""Reads the corpus's inline labels (see LABELLING.md). `python -m training.labels [FILE...]` validates them."""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from graph import ontology

CORPUS = Path(__file__).parent / "corpus"
ROLE = "Role"
# The key of the team's own product, which a relation may name without a mention.
PRODUCT_KEY = "we"
_MARK = re.compile(r"\[|\|(?P<type>[A-Z][a-z]+)(?::(?P<key>[\w.+-]+))?\]|\]")
_RELATION = re.compile(r"(?P<sources>\S+) (?P<type>[a-z_]+) (?P<targets>\S+)(?: (?P<phase>began|ended))?")


class LabelError(ValueError):
    pass


@dataclass(frozen=True)
class LabelledSpan:
    start: int
    end: int
    type: str
    key: str
    # Whether a member of the team would miss it. Only real documents' labels say.
    must: bool | None = None


@dataclass(frozen=True)
class LabelledRelation:
    source: str
    type: str
    target: str
    phase: str = "holds"
    must: bool | None = None


@dataclass(frozen=True)
class Example:
    company: str
    text: str
    spans: tuple[LabelledSpan, ...]
    relations: tuple[LabelledRelation, ...]
    # Empty where relations to an unnamed product were not labelled, so that their absence teaches nothing.
    product: str = ""
    # Pairs of keys that the document relates elsewhere. Finding them here too is neither right nor wrong.
    unjudged: frozenset[tuple[str, str]] = frozenset()


def _read_spans(marked: str) -> tuple[str, list[LabelledSpan]]:
    text, position = "", 0
    spans: list[LabelledSpan] = []
    opened: list[int] = []
    for mark in _MARK.finditer(marked):
        text += marked[position : mark.start()]
        position = mark.end()
        if mark[0] == "[":
            opened.append(len(text))
            text += "["
        elif mark[0] == "]":
            opened = opened[:-1]
            text += "]"
        elif not opened:
            raise LabelError(f"{mark[0]} closes nothing")
        else:
            start = opened.pop()
            text = text[:start] + text[start + 1 :]
            spans = [LabelledSpan(s.start - 1, s.end - 1, s.type, s.key) if s.start > start else s for s in spans]
            spans.append(LabelledSpan(start, len(text), mark["type"], mark["key"] or ""))
    if opened:
        raise LabelError("a [ is never closed")
    return text + marked[position:], sorted(spans, key=lambda span: (span.start, -span.end))


def _check_span(span: LabelledSpan, text: str) -> None:
    surface = text[span.start : span.end]
    if span.type not in ontology.ENTITY_TYPES and span.type != ROLE:
        raise LabelError(f"{span.type} is not a type")
    if not span.key and span.type != ROLE:
        raise LabelError(f"{surface!r} has no key")
    if not surface or surface != surface.strip():
        raise LabelError(f"{surface!r} is empty or has a space at its edge")
    if len(surface.split()) > (12 if span.type in ontology.CLAUSES else 7):
        raise LabelError(f"{surface!r} is too long")


def _read_relations(line: str, types: dict[str, str]) -> list[LabelledRelation]:
    relations = []
    for part in filter(None, (part.strip() for part in line.split(";"))):
        match = _RELATION.fullmatch(re.sub(r", +", ",", part))
        if not match:
            raise LabelError(f"cannot read the relation {part!r}")
        for source in match["sources"].split(","):
            for target in match["targets"].split(","):
                if missing := {source, target} - types.keys():
                    raise LabelError(f"{part!r} names {missing.pop()!r}, which is not marked in this memory")
                kind = ontology.fit(match["type"], types[source], types[target])
                if kind is None or source == target:
                    raise LabelError(f"{part!r}: the ontology has no {types[source]} {match['type']} {types[target]}")
                relations.append(LabelledRelation(source, kind, target, match["phase"] or "holds"))
    return relations


def read_example(block: str, company: str = "", product: str = "") -> Example:
    marked, _, relations = block.partition("\n> ")
    text, spans = _read_spans(marked)
    for span in spans:
        _check_span(span, text)
    types = {PRODUCT_KEY: "Product"} | {span.key: span.type for span in spans}
    return Example(company, text, tuple(spans), tuple(_read_relations(relations.replace("\n> ", ";"), types)), product)


def read_file(path: Path) -> tuple[list[Example], list[str]]:
    """The file's sound examples, and a message for each that is not."""
    examples, errors = [], []
    content = path.read_text(encoding="utf-8")
    product = content.partition(":")[0].removeprefix("% ") if path.name.startswith("context-") else ""
    for block in re.finditer(r"[^\n]+(?:\n[^\n]+)*", content):
        if block[0].startswith("%"):
            continue
        try:
            examples.append(read_example(block[0], path.stem, product))
        except LabelError as error:
            line = content.count("\n", 0, block.start()) + 1
            errors.append(f"{path.name}:{line}: {error}")
    return examples, errors


def main(paths: list[Path]) -> int:
    read = [read_file(path) for path in paths]
    examples = [example for found, _ in read for example in found]
    errors = [error for _, found in read for error in found]
    print(*errors, sep="\n")
    print(f"{len(examples)} memories, {sum(not example.spans for example in examples)} empty, {len(errors)} errors")
    print(dict(Counter(span.type for example in examples for span in example.spans).most_common()))
    print(dict(Counter(relation.type for example in examples for relation in example.relations).most_common()))
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]] or sorted(CORPUS.glob("*.txt"))))
