"""What an extractor is given and what it gives back. Nothing here touches the database."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

# How `Findings.extractor` begins. The reader's or the model's name follows.
AGENT, LANGUAGE_MODEL = "agent ", "language model "

BELIEVED = 0.5


def is_believed(confidences: Iterable[float | None]) -> bool:
    """Whether statements of one relation are together likely enough. None is a certain one."""
    return math.prod(0 if each is None else 1 - each for each in confidences) <= 1 - BELIEVED


@dataclass(frozen=True)
class PassageInContext:
    text: str
    occurred_at: datetime
    # The workspace's product, the title and headings that the text stands under, and the passage before it.
    product: str = ""
    heading: str = ""
    before: str = ""


@dataclass(eq=False)
class FoundFact:
    """One self-contained statement, and the part of the memory that it comes from."""

    start: int
    end: int
    text: str


@dataclass(eq=False)
class FoundMention:
    """A thing that only the context names, such as the product or a heading's subject, has `start == end`."""

    fact: FoundFact
    start: int
    end: int
    surface: str
    type: str
    confidence: float = 1.0
    type_confidence: float = 1.0
    # The fuller name of what is meant, where the words themselves are short for it.
    stands_for: str = ""
    # A reference ("it", "that service") points at a thing without naming it.
    is_reference: bool = False
    retired_at: datetime | None = None


@dataclass(eq=False)
class FoundStatement:
    fact: FoundFact
    source: FoundMention
    type: str
    target: FoundMention
    confidence: float | None = None
    reason: str = ""
    role: str = ""
    valid_from: datetime | None = None
    valid_to: datetime | None = None

    @property
    def is_hint(self) -> bool:
        return not is_believed([self.confidence])


@dataclass(eq=False)
class FoundVerdict:
    """See `graph.models.Verdict`. Its two mentions are references, which are among the findings' mentions."""

    kind: str
    subject: FoundMention
    other: FoundMention | None = None
    value: str = ""
    types: list[str] = field(default_factory=list)
    since: datetime | None = None
    until: datetime | None = None


@dataclass
class Findings:
    extractor: str
    mentions: list[FoundMention] = field(default_factory=list)
    statements: list[FoundStatement] = field(default_factory=list)
    # What went wrong on the way, for the memory's page.
    note: str = ""
    verdicts: list[FoundVerdict] = field(default_factory=list)


class Extractor(Protocol):
    def extract(self, passage: PassageInContext) -> Findings: ...
