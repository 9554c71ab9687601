"""The local extractor: turns the trained network's predictions into facts, mentions and statements."""

import re
from collections.abc import Iterator
from pathlib import Path

from graph import ontology
from graph.extraction.confidence import Calibration
from graph.extraction.decoding import ROLE, ScoredRelation
from graph.extraction.findings import Findings, FoundFact, FoundMention, FoundStatement, PassageInContext
from graph.extraction.predictor import Prediction, Predictor
from graph.extraction.validity import could_end_something, stated_interval
from graph.extraction.weights import Weights
from graph.extraction.windows import Window, split_context, windows
from memories.text.cues import CAUSE, PURPOSE

# Change it with the weights: what an extractor of another name read is read again.
NAME = "local-3"
# A statement below `findings.BELIEVED` is only a hint, which gives a relation where other passages agree.
LEAST_HINT = 0.3
# What ends or replaces something changes other relations too, so it must be surer than most.
LEAST_ENDING = 0.6
# A document names many things in passing. A mention without a relation counts this much, and more by its salience.
IN_PASSING = 0.3
_PRONOUN = re.compile(r"(?i)(?:(?P<owning>its|their|his|her)|it|they|he|she)\b")
# Without its verb, "Postmark over Mailgun" is a poor name for a Decision.
_CHOOSING = re.compile(r"(?i)\b(?:chose|picked|selected|adopted|went with|going with|opted for|settled on) $")
_REASON = re.compile(rf"(?i)\b(?:{CAUSE}|{PURPOSE})\b.{{3,}}")


def _carry_subject(fact: FoundFact, subject: FoundMention) -> None:
    if pronoun := _PRONOUN.match(fact.text):
        fact.text = subject.surface + ("'s" if pronoun["owning"] else "") + fact.text[pronoun.end() :]


def _phase(relation: ScoredRelation, sentence: str) -> str:
    if ontology.RELATION_TYPES[relation.type].event:
        return "began"
    return "holds" if relation.phase == "ended" and not could_end_something(sentence) else relation.phase


def _role(roles: list[FoundMention], person: FoundMention, employer: FoundMention) -> str:
    fact = max(person.fact, employer.fact, key=lambda fact: fact.start)

    def distance(role: FoundMention) -> int:
        return sum(min(abs(role.start - end.end), abs(end.start - role.end)) for end in (person, employer))

    nearest = min((role for role in roles if role.fact is fact), key=distance, default=None)
    return nearest.surface if nearest else ""


class _WindowEvidence:
    """What one window's prediction says, placed in the passage."""

    def __init__(self, passage: PassageInContext, window: Window, prediction: Prediction) -> None:
        self.passage, self.window, self.prediction = passage, window, prediction
        self.facts = [FoundFact(*place, " ".join(passage.text[slice(*place)].split())) for place in window.sentences]
        # By the index of their spans.
        self.in_body = {
            index: self._in_body(index)
            for index, (start, _) in enumerate(prediction.places)
            if index and start >= len(window.context)
        }
        self.in_context: dict[tuple[int, FoundFact], FoundMention] = {}

    def _mention(self, index: int, fact: FoundFact, start: int, end: int, words: str) -> FoundMention:
        span = self.prediction.spans[index]
        return FoundMention(
            fact, start, end, " ".join(words.split()), span.label, span.confidence, float(span.labels.max())
        )

    def _in_body(self, index: int) -> FoundMention:
        text = self.passage.text
        start, end = map(self.window.in_passage, self.prediction.places[index])
        fact = next(fact for fact in reversed(self.facts) if fact.start <= start)
        if self.prediction.spans[index].label == "Decision" and (verb := _CHOOSING.search(text, fact.start, start)):
            start = verb.start()
        return self._mention(index, fact, start, end, text[start:end])

    def _end(self, index: int, fact: FoundFact) -> FoundMention:
        """A thing that only the context names gets an empty mention at the start of the fact that relates it."""
        if index in self.in_body:
            return self.in_body[index]
        if (index, fact) not in self.in_context:
            start, end = self.prediction.places[index]
            words = self.window.text[start:end] if index else self.passage.product
            mention = self.in_context[index, fact] = self._mention(index, fact, fact.start, fact.start, words)
            # The lead may belong to another memory, which alone vouches for the name.
            mention.is_reference = self._is_in_lead(index)
        return self.in_context[index, fact]

    def _is_in_lead(self, index: int) -> bool:
        lead_start, lead_end = split_context(self.window.text).span("lead")
        return index > 0 and lead_start <= self.prediction.places[index][0] < lead_end

    def states(self, relation: ScoredRelation) -> bool:
        """What the lead says by itself was read with the lead, and is no relation of the sentences that follow it."""
        ends = relation.source, relation.target
        return any(end in self.in_body for end in ends) or not any(map(self._is_in_lead, ends))

    def statement(self, relation: ScoredRelation, confidence: float) -> FoundStatement:
        named = [self.in_body[index] for index in (relation.source, relation.target) if index in self.in_body]
        later = max(named, key=lambda mention: mention.start, default=None)
        fact = later.fact if later else self.facts[0]
        source, target = self._end(relation.source, fact), self._end(relation.target, fact)
        for earlier in (end for end in named if end.fact is not fact):
            _carry_subject(fact, earlier)
        sentence = self.passage.text[fact.start : fact.end]
        phase, anchor = _phase(relation, sentence), later.end - fact.start if later else 0
        valid_from, valid_to = stated_interval(sentence, anchor, phase, self.passage.occurred_at)
        # That a thing belongs to the unnamed product is only implied, so the sentence's reason is for something else.
        is_implied = relation.type == "part_of" and relation.target == 0
        reason = None if is_implied else _REASON.search(fact.text)
        roles = [mention for mention in self.in_body.values() if mention.type == ROLE and mention.confidence >= 0.4]
        return FoundStatement(
            fact,
            source,
            relation.type,
            target,
            confidence=round(confidence, 2),
            reason=reason[0].rstrip(".") if reason else fact.text,
            role=_role(roles, source, target) if relation.type == "works_at" else "",
            valid_from=valid_from,
            valid_to=valid_to,
        )

    @property
    def mentions(self) -> list[FoundMention]:
        return [mention for mention in (*self.in_body.values(), *self.in_context.values()) if mention.type != ROLE]

    def weigh_mentions(self, calibration: Calibration, statements: list[FoundStatement]) -> None:
        in_context = ((index, mention) for (index, _), mention in self.in_context.items() if index)
        for index, mention in (*self.in_body.items(), *in_context):
            mention.confidence = calibration.of_mention(self.prediction, index)
            if stating := [each for each in statements if mention in (each.source, each.target) and not each.is_hint]:
                # A relation is only right if its ends are things.
                mention.confidence = max(mention.confidence, *(each.confidence or 0 for each in stating))
            else:
                mention.confidence *= IN_PASSING + (1 - IN_PASSING) * self.prediction.spans[index].salience


class LocalExtractor:
    def __init__(self, models: Path, weights: Weights | None = None) -> None:
        weights = weights or Weights()
        self.predictor = Predictor(weights, models)
        self.calibration = Calibration(**weights.coefficients())

    def extract(self, passage: PassageInContext) -> Findings:
        findings = Findings(NAME)
        for window in windows(self.predictor.tokenizer, passage):
            prediction = self.predictor.predict(window.text, passage.product)
            evidence = _WindowEvidence(passage, window, prediction)
            believed = (each for each in self._believed(prediction, passage) if evidence.states(each[0]))
            statements = [evidence.statement(*each) for each in believed]
            if passage.heading:
                evidence.weigh_mentions(self.calibration, statements)
            findings.statements += statements
            findings.mentions += evidence.mentions
        return findings

    def _believed(self, prediction: Prediction, passage: PassageInContext) -> Iterator[tuple[ScoredRelation, float]]:
        for relation in prediction.relations:
            confidence = self.calibration.of_relation(prediction, relation)
            least = LEAST_ENDING if relation.phase == "ended" or relation.type in ontology.WEIGHED else LEAST_HINT
            if confidence >= least and (passage.product or 0 not in (relation.source, relation.target)):
                yield relation, confidence
