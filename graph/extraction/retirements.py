"""Finds what ends relations that a memory does not spell out: a retirement, a replacement, or someone's departure.

In doubt, nothing ends.
"""

import re
from dataclasses import replace
from datetime import datetime

from graph import ontology
from graph.extraction.findings import Findings, FoundMention, FoundStatement, PassageInContext
from graph.extraction.validity import stated_interval
from graph.resolution import spelling
from memories.text.cues import CAUSE, PURPOSE
from memories.text.dates import find_periods
from memories.text.negation import NOT

_RETIRABLE = ontology.BUILT | ontology.STACK | {"Plan", "Channel"}
_THE = r"(?:(?:the|our|old|legacy) )*"
_RETIRED = r"(?:retired|decommissioned|discontinued|sunset(?:ted)?|shut down|phased out|killed off)"
# Anyone can drop a thing, so these verbs retire it only where the team itself is their subject.
_DROPPED = (
    r"(?:drop(?:ped)?|ditch(?:ed)?|removed?|abandon(?:ed)?|cancel(?:l?ed)?|rip(?:ped)? out|g[eo]t rid of|retire"
    r"|(?:stop(?:ped)?|quit) using|(?:moved?|migrated?|switch(?:ed)?) (?:off(?: of)?|away from)|no longer use)"
)
_WE = r"(?:\bwe(?:['\u2019]ve| have)?(?: now| just| also| \w+ly)?(?: (?:decided|agreed) to)? |^(?=\w+ed\b))"
_RETIRED_BEFORE = re.compile(rf"(?:\b{_RETIRED}|{_WE}{_DROPPED}) {_THE}$", re.IGNORECASE)
_RETIRED_AFTER = re.compile(
    rf" (?:is|are|was|were|got|ha(?:s|ve) (?:now )?been)(?: now| \w+ly)?"
    rf" (?:{_RETIRED}|dropped|no longer (?:in use|used))\b",
    re.IGNORECASE,
)
_REPLACED = re.compile(
    r"\b(?:replace[ds]?|supersede[ds]|switch(?:ed)?|migrated?|moved?|swap(?:ped)?|drop(?:ped)?|ditch(?:ed)?)\b",
    re.IGNORECASE,
)
# "Redis replicas", "Redis's cluster" and "a copy of Redis" are not Redis.
_ENDS_ITS_PHRASE = re.compile(
    r"$|[.,;:!)]| (?:in|on|last|this|today|yesterday|and|after|entirely|completely|altogether)\b", re.IGNORECASE
)
_PART_OF = re.compile(rf"\bof {_THE}$", re.IGNORECASE)
_NOT_DONE = re.compile(
    rf"{NOT}|\b(?:nobody|no one|will|would|should|could|might|may|must|let|wish|want|if|once|when|unless)\b"
    r"|(?<!decided )(?<!agreed )\bto (?:be|sunset|shut|replace|switch|migrate|move|swap|drop)\b|\[ \]",
    re.IGNORECASE,
)
_ONLY_SOMEWHERE = re.compile(r"\b(?:for|in|inside|within|on|at|as|some|part|partly|partially|most)\b", re.IGNORECASE)
_DATE_LEAD = re.compile(r"\b(?:in|on|as of|at)(?: the \w+ of| early| mid| late)? $", re.IGNORECASE)
# A reason, or a further clause, does not limit what was said before it.
_ASIDE = re.compile(
    rf"(?:,? (?:{CAUSE}|{PURPOSE}|since|which|so|to (?:cut|save|reduce)|and (?:we|will|now))\b"
    r"|[;:]| [-\u2013\u2014] ).*",
    re.IGNORECASE | re.DOTALL,
)
_DEPARTS = re.compile(
    r"(?: has| had| just| \w+ly)* (?:quit|resigned|retired|changed jobs|(?:was|been|got) (?:laid off|let go|fired)"
    r"|left (?:the company|us|(?:his|her|their) job)|is no longer with us|no longer works here|(?P<bare>left))"
    r"(?: (?:his|her|their) job| the company)?",
    re.IGNORECASE,
)
_DEPARTURE_ENDS = re.compile(r" *(?:$|[.,;:!]|(?:and|but|because|to (?:join|work)|for)\b)")


def _without_dates(words: str, written_at: datetime) -> str:
    for period in reversed(find_periods(words, written_at)):
        words = _DATE_LEAD.sub("", words[: period.start]) + words[period.end :]
    return words


def _is_done(sentence: str) -> bool:
    return not (_NOT_DONE.search(sentence) or sentence.rstrip("\"')").endswith("?"))


def _around(mention: FoundMention, passage: PassageInContext) -> tuple[str, str]:
    """The words of its sentence before it, and those after it up to any aside."""
    before, rest = passage.text[mention.fact.start : mention.start], passage.text[mention.end : mention.fact.end]
    return before, _ASIDE.sub("", rest) + "?" * rest.endswith("?")


def _ended_at(mention: FoundMention, passage: PassageInContext) -> datetime | None:
    before, after = _around(mention, passage)
    anchor = len(before + mention.surface)
    return stated_interval(before + mention.surface + after, anchor, "ended", passage.occurred_at)[1]


def _is_retired(mention: FoundMention, passage: PassageInContext, successor: FoundMention | None) -> bool:
    before, after = _around(mention, passage)
    if successor:
        after = re.sub(rf"^ (?:for|in favou?r of) {_THE}{re.escape(successor.surface)}", "", after)
    sentence = _without_dates(before + mention.surface + after, passage.occurred_at)
    said = (
        (_RETIRED_BEFORE.search(before) and _ENDS_ITS_PHRASE.match(after))
        or (_RETIRED_AFTER.match(after) and not _PART_OF.search(before))
        or (successor and _REPLACED.search(sentence))
    )
    # To retire Redis "for sessions" is not to retire Redis.
    return bool(said) and _is_done(sentence) and not _ONLY_SOMEWHERE.search(sentence)


def _may_be_for_another(replacement: FoundStatement, findings: Findings, passage: PassageInContext) -> bool:
    """Whether the memory names a third thing for which alone the replacement may have been made."""
    old, fact = replacement.target, replacement.fact
    parties = {spelling.key(name) for name in (old.surface, replacement.source.surface, passage.product)}
    clause_end = old.end + len(_around(old, passage)[1])
    return any(
        mention.start < clause_end and (mention.type in ontology.BUILT or mention.fact is fact)
        for mention in findings.mentions
        if mention.type not in {*ontology.CLAUSES, "Metric"}
        and spelling.key(mention.stands_for or mention.surface) not in parties
    )


def _replaced_needs(replacement: FoundStatement, findings: Findings, passage: PassageInContext) -> list[FoundStatement]:
    """To replace Redis with Valkey "in the cart" also says that the cart no longer needs Redis."""
    old, needs = replacement.target, [s for s in findings.statements if s.type in ontology.NEEDS]
    sentence = _without_dates(old.surface.join(_around(old, passage)), passage.occurred_at)
    if not (_REPLACED.search(sentence) and _is_done(sentence)):
        return []
    stated = {need.source for need in needs if need.target is old}
    return [
        replace(need, target=old, valid_from=None, valid_to=_ended_at(old, passage))
        for need in needs
        if need.target is replacement.source and need.fact is old.fact and need.source not in {old, *stated}
    ]


def _mark_departure(person: FoundMention, findings: Findings, passage: PassageInContext) -> None:
    """The words "Tess quit and now works at Oakfield" end whichever job she had, and not the one that it names."""
    before, after = _around(person, passage)
    rest = _without_dates(after, passage.occurred_at)
    departs = _DEPARTS.match(rest)
    if not (departs and _DEPARTURE_ENDS.match(rest, departs.end()) and _is_done(before + departs[0] + rest[-1])):
        return
    jobs = [s for s in findings.statements if s.type == "works_at" and s.source is person]
    next_jobs = [job for job in jobs if job.target.start > person.end]
    # With no next job, someone who "left" may only have gone home.
    if len(next_jobs) < len(jobs) or (departs["bare"] and not next_jobs):
        return
    person.retired_at = _ended_at(person, passage)
    for job in next_jobs:
        job.valid_to = None


def mark_retirements(findings: Findings, passage: PassageInContext) -> None:
    replacements = [s for s in findings.statements if s.type == "supersedes" and s.target.type in _RETIRABLE]
    successors = {s.target: s.source for s in replacements if not _may_be_for_another(s, findings, passage)}
    for replacement in replacements:
        findings.statements += _replaced_needs(replacement, findings, passage)
    for mention in (mention for mention in findings.mentions if mention.start < mention.end):
        if mention.type == "Person":
            _mark_departure(mention, findings, passage)
        elif mention.type in _RETIRABLE and _is_retired(mention, passage, successors.get(mention)):
            mention.retired_at = _ended_at(mention, passage)
