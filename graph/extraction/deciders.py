"""The people whom a decision record lists as its deciders or authors own its Decision."""

import re

from graph.extraction.findings import Findings, FoundFact, FoundMention, FoundStatement, PassageInContext

_LABEL = r"(?i:deciders?|decision[- ]makers?|decided by|authors?)"
_FIELD = re.compile(rf"^(?:- )?{_LABEL}: *(?P<names>.+)", re.MULTILINE)
_LINE = re.compile(r"^(?:- )?(?P<names>.+)", re.MULTILINE)
_HEADING = re.compile(rf".* > {_LABEL}:?")
_WORD = r"[^\W\d_a-z][\w'\u2019-]+"
# One name in a list: a handle, or up to four capitalised words.
_NAME = re.compile(rf"(?:^|[,;&] +| and | (?=@))(@[\w-]+|{_WORD}(?: {_WORD}){{0,3}})(?= *(?:[,;&<@]|and |\.?$))")
_BRACKETS = re.compile(r"\([^)]*\)")


def with_deciders(findings: Findings, passage: PassageInContext, kind: str, record_name: str) -> Findings:
    """`kind` and `record_name` are the type and the key of the record's own node."""
    for line in (_LINE if _HEADING.fullmatch(passage.heading) else _FIELD).finditer(passage.text):
        fact, offset = FoundFact(*line.span(), line[0].removeprefix("- ")), line.start("names")
        title = passage.heading.partition(" > ")[0]
        choice = FoundMention(fact, fact.start, fact.start, title, kind, stands_for=record_name, is_reference=True)
        for name in _NAME.finditer(_BRACKETS.sub(lambda aside: " " * len(aside[0]), line["names"])):
            if name[1].isupper():
                # "TBD", or a team's initials.
                continue
            start, end = offset + name.start(1), offset + name.end(1)
            read = next((each for each in findings.mentions if (each.start, each.end) == (start, end)), None)
            owner = read or FoundMention(fact, start, end, name[1], "Person")
            owner.type, owner.confidence = owner.type if owner.type == "Organization" else "Person", 1
            findings.mentions += [each for each in (owner, choice) if each not in findings.mentions]
            findings.statements.append(FoundStatement(fact, owner, "owns", choice, reason=fact.text))
    return findings
