"""Turns a reading into evidence, by finding each of its names in the passage's text."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import cached_property
from itertools import accumulate, islice, product

from dateutil.parser import isoparse

from graph import ontology
from graph.extraction.findings import Findings, FoundFact, FoundMention, FoundStatement, PassageInContext
from graph.resolution import spelling
from memories.readings.content import ReadEntity, Reading, ReadRelation
from memories.text.sentences import sentence_spans

Span = tuple[int, int]

PLAUSIBLE_YEARS = range(1900, 2200)
MAX_MENTIONS_OF_A_NAME = 8
# In scripts that are written without spaces, each character counts as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+[+#]*")


def _words(text: str) -> list[str]:
    return [spelling.singular(word.casefold()) for word in _WORD.findall(text)]


class Text:
    """Finds names as whole words, whatever their letter case, plural ending and the punctuation between them."""

    def __init__(self, text: str) -> None:
        self.text, self.words = text, _words(text)
        self.spans = [word.span() for word in _WORD.finditer(text)]
        self.joined = f" {' '.join(self.words)} "
        self.offsets = [0, *accumulate(len(word) + 1 for word in self.words)]

    @cached_property
    def sentences(self) -> list[Span]:
        return sentence_spans(self.text) or [(0, len(self.text))]

    def sentence_at(self, position: int) -> Span:
        return self.sentences[max(0, bisect_right(self.sentences, position, key=lambda span: span[0]) - 1)]

    @cached_property
    def _words_by_sentence(self) -> list[dict[str, Span]]:
        found: dict[Span, dict[str, Span]] = defaultdict(dict)
        for word, span in zip(self.words, self.spans, strict=True):
            found[self.sentence_at(span[0])].setdefault(word, span)
        return list(found.values())

    def _runs(self, words: list[str]) -> Iterator[Span]:
        wanted, offset = f" {' '.join(words)} ", -1
        while words and (offset := self.joined.find(wanted, offset + 1)) >= 0:
            first = bisect_right(self.offsets, offset) - 1
            yield self.spans[first][0], self.spans[first + len(words) - 1][1]

    def _scattered(self, words: set[str]) -> Iterator[Span]:
        for sentence in self._words_by_sentence if words else ():
            if words <= sentence.keys():
                yield min(sentence[word][0] for word in words), max(sentence[word][1] for word in words)

    def find(self, name: str, kind: str = "") -> list[Span]:
        """The name of a Decision, Hypothesis or Risk may be any choice of one sentence's words."""
        words = _words(spelling.display(name))
        spans = list(islice(self._runs(words), MAX_MENTIONS_OF_A_NAME))
        if not spans and kind in ontology.CLAUSES:
            return list(islice(self._scattered(set(words)), 1))
        # Where "Go" is written, "go" is another word.
        return [span for span in spans if self.text[slice(*span)] == name] or spans


def parse_day(written: str | None) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if (day := isoparse(written or "").date()).year in PLAUSIBLE_YEARS:
            return datetime.combine(day, time(), UTC)
    return None


class Grounding:
    """Where one passage names things."""

    def __init__(self, passage: PassageInContext) -> None:
        self.passage, self.text, self.heading = passage, Text(passage.text), Text(passage.heading)
        self._facts: dict[Span, FoundFact] = {}

    def is_product(self, name: str) -> bool:
        return bool(self.passage.product) and spelling.key(name) == spelling.key(self.passage.product)

    def _in_context(self, entity: ReadEntity) -> bool:
        return self.is_product(entity.name) or bool(self.heading.find(entity.name, entity.type))

    def names(self, entity: ReadEntity) -> bool:
        """Whether the text, the heading or the product has the entity's very name."""
        return bool(self.text.find(entity.name, entity.type)) or self._in_context(entity)

    def quotes(self, entity: ReadEntity) -> bool:
        return bool(entity.quote and (self.text.find(entity.quote) or self.heading.find(entity.quote)))

    def _fact(self, position: int) -> FoundFact:
        span = self.text.sentence_at(position)
        if span not in self._facts:
            self._facts[span] = FoundFact(*span, " ".join(self.passage.text[slice(*span)].split()))
        return self._facts[span]

    def _mentions(self, entity: ReadEntity, *, trusts_quotes: bool) -> list[FoundMention]:
        spans = sorted({*self.text.find(entity.name, entity.type), *self.text.find(entity.quote or "")})
        # A name that this passage lacks becomes a reference. That creates no entity, so the name disappears with the
        # memory that it came from.
        is_named = self.names(entity) or (trusts_quotes and self.quotes(entity))
        return [
            FoundMention(self._fact(start), start, end, entity.name, entity.type, is_reference=not is_named)
            for start, end in spans or [(self.text.sentences[0][0],) * 2]
        ]

    def _statement(self, relation: ReadRelation, mentions: dict[str, list[FoundMention]]) -> FoundStatement | None:
        pairs = [
            (source, target)
            for source, target in product(*(mentions[spelling.key(end)] for end in (relation.source, relation.target)))
            if ontology.fit(relation.type, source.type, target.type)
        ]
        if not pairs:
            return None
        source, target = min(pairs, key=lambda ends: (ends[0].fact is not ends[1].fact, abs(ends[0].end - ends[1].end)))
        fact = max(source, target, key=lambda mention: mention.end).fact
        valid_to = parse_day(relation.valid_to) or (self.passage.occurred_at if relation.ended else None)
        valid_from = parse_day(relation.valid_from)
        return FoundStatement(
            fact,
            source,
            relation.type,
            target,
            reason=relation.reason or fact.text,
            role=(relation.role or "") if relation.type == "works_at" else "",
            valid_from=None if valid_from and valid_to and valid_from >= valid_to else valid_from,
            valid_to=None if ontology.RELATION_TYPES[relation.type].event else valid_to,
        )

    def findings(self, reading: Reading, extractor: str, *, trusts_quotes: bool) -> Findings:
        """The reading as findings. With `trusts_quotes`, a quoted name counts even if no other memory has it."""
        mentions: dict[str, list[FoundMention]] = defaultdict(list)
        for entity in reading.entities:
            mentions[spelling.key(entity.name)] += self._mentions(entity, trusts_quotes=trusts_quotes)
        statements = [found for relation in reading.relations if (found := self._statement(relation, mentions))]
        return Findings(extractor, [mention for some in mentions.values() for mention in some], statements)
