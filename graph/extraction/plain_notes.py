"""Finds the verdicts in an ordinary note: "Uber is our customer, not a competitor", "RDS does not supersede Redis".

A verdict outweighs every guess, so only a whole sentence of one of these forms counts. Whatever qualifies it ("for
sessions", "if", "yet", "also") leaves it to the extractor.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from graph import ontology
from graph.extraction.findings import Findings, FoundFact, FoundMention, FoundVerdict, PassageInContext
from graph.models import VerdictKind
from graph.resolution import spelling
from memories.text.sentences import sentence_spans

LONGEST_SENTENCE = 400

# The types that a thing so described may have. It gets the first, unless its mentions give it one of the others.
_NOUNS = {
    "competitor|rival": ["Competitor"],
    "customer|client|prospect": ["Organization", "Person", "Segment"],
    "partner|investor|supplier|vendor|company": [
        "Organization",
        "Person",
        "Channel",
        *sorted(ontology.STACK | {"Competitor"}),
    ],
    "organi[sz]ation|team": ["Organization"],
    "person|colleague|employee": ["Person"],
    "product": ["Product"],
    "feature": ["Feature"],
    "component|microservice": ["Component"],
    "technology": ["Technology"],
    "library|framework|database|programming language": [
        "Technology",
        "Integration",
        "Component",
        "Product",
        "Competitor",
    ],
    "integration": ["Integration"],
    "(?:customer |market )?segment": ["Segment"],
    "(?:pricing )?(?:plan|tier)": ["Plan"],
    "(?:sales|marketing|acquisition) channel": ["Channel"],
    "metric|KPI": ["Metric"],
}
# These types need "our", "internal" or a contrast: "Lambda is a product" is about somebody else's product.
_MUST_BE_OURS = {"Product", "Component"}
# The fallback type when a note says "X is not a TYPE" and no mention gives another.
_INSTEAD = {"Integration": "Technology", "Product": "Technology", "Technology": "Component", "Feature": "Component"}

# How a denial words each relation, after "does not" or "is not".
_VERBS = {
    "use|run on|call|need|require|rely on|depend on|talk to|integrate with|built (?:with|on)|written in": [
        "depends_on"
    ],
    "use|an? (?:user|customer) of|subscribed to": ["uses"],
    "(?:a )?part of|belong to": ["part_of"],
    "chosen over": ["chosen_over"],
    "supersede|replace|a replacement for": ["supersedes"],
    "inform": ["informs"],
    "affect": ["affects"],
    "threaten": ["threatens"],
    "mitigate": ["mitigates"],
    "measure": ["measures"],
    "request|ask for": ["requests"],
    "target|aimed at": ["targets"],
    "include|come with": ["includes"],
    "compete (?:with|against)|an? (?:competitor|rival) (?:of|to)": ["competes_with"],
    "own|maintain|responsible for|the owner of": ["owns"],
    "work (?:at|for)|employed (?:at|by)": ["works_at"],
    "introduce": ["introduced"],
}
_PASSIVE_VERBS = {
    "(?:used|needed|called) by|a dependency of": ["depends_on", "uses"],
    "(?:superseded|replaced) by": ["supersedes"],
    "(?:owned|maintained) by": ["owns"],
    "included in|part of": ["includes"],
}

_LEAD = r"(?:[-*] |(?:no|note|correction|actually|fyi|to be clear|for the record)[,:] )?"
_NAME = r"(?!(?:if|unless|when|whether|maybe|perhaps|suppose|assuming) )[^\s,;:]+(?: [^\s,;:]+){0,4}?(?<![.!])"
_STOP = r"(?:[.!]*$|[;:] | [-\u2013\u2014] |, (?:it|they|he|she|we|that|this)\b)"
_NOUN = "|".join(_NOUNS)
_KIND = rf"(?:an?|our|one of our) (?:(?:main|direct|biggest|largest|new|newest|key|paying|own|internal) )?(?:{_NOUN})s?"
_KIND += r"(?: of ours)?"
_NOT = r"(?: not|n['\u2019]t)"
_IT_IS = r"(?:it|they)(?: is| are|['\u2019]s|['\u2019]re)"
_DEFINITIONS = [
    re.compile(rf"{_LEAD}(?P<name>{_NAME}) (?:is|are)(?: actually| really| in fact)?{rest}", re.IGNORECASE)
    for rest in (
        rf" (?P<is>{_KIND})(?:(?:,|,? and| [-\u2013\u2014])? (?:not|rather than) (?P<not>{_KIND}))?{_STOP}",
        rf"{_NOT} (?P<not>{_KIND})(?:,? but|[,;:.] {_IT_IS}) (?P<is>{_KIND}){_STOP}",
        rf"{_NOT} (?P<not>{_KIND}){_STOP}",
    )
]
_DENIAL = re.compile(
    rf"{_LEAD}(?P<source>{_NAME}) (?:does|do|is|are|(?P<past>did|was|were)){_NOT}(?: actually| really)? "
    rf"(?P<verb>{'|'.join([*_VERBS, *_PASSIVE_VERBS])}) (?P<target>{_NAME})(?: at all)?{_STOP}",
    re.IGNORECASE,
)
_PRONOUNS = frozenset("it this that they these those he she i you them one there which".split())


def _look_up(table: dict[str, list[str]], words: str) -> list[str]:
    return [kind for pattern, kinds in table.items() if re.fullmatch(pattern, words, re.IGNORECASE) for kind in kinds]


def _types_of(kind: str | None) -> list[str]:
    noun = re.search(rf"\b({_NOUN})s?(?: of ours)?$", kind or "", re.IGNORECASE)
    return _look_up(_NOUNS, noun[1]) if noun else []


def _allowed_types(match: re.Match[str]) -> list[str]:
    """The types that a definition leaves open, or none if it settles nothing."""
    said, denied = match.groupdict().get("is"), _types_of(match["not"])
    # "Not a customer" leaves it an Organization.
    denied = denied if len(denied) == 1 else []
    types = _types_of(said)
    if types and types[0] in _MUST_BE_OURS and not (match["not"] or re.search(r"(?i)\bours?\b|internal", said or "")):
        return []
    if denied and not types:
        types = [_INSTEAD.get(denied[0], "Organization"), *ontology.ENTITY_TYPES]
    return [kind for kind in dict.fromkeys(types) if kind not in denied]


def _reference(fact: FoundFact, match: re.Match[str], group: str, product: str) -> FoundMention | None:
    start, end = (fact.start + place for place in match.span(group))
    words, key = match[group], spelling.key(match[group])
    if key in {"we", "us"}:
        words, end = product, start
    is_name = spelling.key(words) and key not in _PRONOUNS
    return FoundMention(fact, start, end, words, "", 1, 0, is_reference=True) if is_name else None


def _definition(fact: FoundFact, match: re.Match[str], findings: Findings, product: str) -> Iterator[FoundVerdict]:
    types, subject = _allowed_types(match), _reference(fact, match, "name", "")
    # The product stays a Product, though a company or a database has its name.
    if not (types and subject) or spelling.key(subject.surface) == spelling.key(product):
        return
    for read in findings.mentions:
        if (
            read.end == subject.end
            and read.type not in types
            and spelling.key(read.surface) == spelling.key(subject.surface)
        ):
            read.type = types[0]
    if types[0] in {"Plan", "Segment"} and not match["not"]:
        # The Enterprise plan and the enterprise segment stay two things.
        subject.type, subject.type_confidence = types[0], 1
    else:
        yield FoundVerdict(VerdictKind.SAME, subject, subject)
    yield FoundVerdict(VerdictKind.TYPE, subject, types=types)


def _denial(fact: FoundFact, match: re.Match[str], passage: PassageInContext) -> Iterator[FoundVerdict]:
    source, target = (_reference(fact, match, end, passage.product) for end in ("source", "target"))
    if source and target:
        for table, ends in ((_VERBS, (source, target)), (_PASSIVE_VERBS, (target, source))):
            for kind in _look_up(table, match["verb"]):
                # "We did not use Redis" leaves open whether we do now.
                if not match["past"] or kind == "requests" or ontology.RELATION_TYPES[kind].event:
                    yield FoundVerdict(VerdictKind.DENY, *ends, value=kind, until=passage.occurred_at)


def add_verdicts(findings: Findings, passage: PassageInContext) -> Findings:
    verdicts: list[FoundVerdict] = []
    for start, end in sentence_spans(passage.text):
        sentence = passage.text[start:end].replace("\n", " ")
        if sentence.endswith("?") or len(sentence) > LONGEST_SENTENCE:
            continue
        fact = FoundFact(start, end, " ".join(sentence.split()))
        if match := next(filter(None, (pattern.match(sentence) for pattern in _DEFINITIONS)), None):
            verdicts += _definition(fact, match, findings, passage.product)
        elif match := _DENIAL.match(sentence):
            verdicts += _denial(fact, match, passage)
    references = dict.fromkeys(end for verdict in verdicts for end in (verdict.subject, verdict.other) if end)
    return replace(findings, mentions=[*findings.mentions, *references], verdicts=verdicts)
