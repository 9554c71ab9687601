"""Cuts a passage into the pieces that the network reads, each after its context. The trainer uses the same code."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from tokenizers import Tokenizer

from graph.extraction.findings import PassageInContext
from memories.text.sentences import sentence_spans

# In tokens. A window ends with a sentence, unless the sentence alone is longer than this.
WINDOW = 110
LONGEST_HEADING, LONGEST_LEAD = 70, 130
# Addresses and blocks of code name nothing, and would be cut into many tokens.
_NOISE = re.compile(r"```.*?```|\(https?://[^\s)]+\)|https?://\S+", re.DOTALL)
_CONTEXT = re.compile(r"(?:# (?P<heading>.+)\n)?(?:< (?P<lead>.+)\n)?")
_IN_LIST = re.compile(r"\n[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?$")
_REFERS_BACK = re.compile(r"(?i)(?:\S+ ){0,2}(?:it|its|they|their|he|she|his|her|these|this|the (?:service|team))\b")

Place = tuple[int, int]


def split_context(text: str) -> re.Match[str]:
    """A window's text may open with a line `# heading` and a line `< lead`. The match ends where its body starts."""
    return _CONTEXT.match(text)  # type: ignore[return-value]


@dataclass(frozen=True)
class Window:
    context: str
    body: str
    # Where the body's sentences lie in the passage.
    sentences: list[Place]

    @property
    def text(self) -> str:
        return self.context + self.body

    def in_passage(self, position: int) -> int:
        return position - len(self.context) + self.sentences[0][0]


def _without_noise(text: str) -> str:
    return _NOISE.sub(lambda match: " " * len(match[0]), text)


def _heading(heading: str) -> str:
    """The title and the two nearest headings."""
    title, *below = _without_noise(heading).split(" > ")
    return " > ".join(textwrap.shorten(part, LONGEST_HEADING, placeholder="") for part in (title, *below[-2:]))


def _lead(earlier: str, body: str) -> str:
    """What opens the list that the body goes on with, or else the sentence before, if the body refers back to it."""
    sentences = [earlier[start:end] for start, end in sentence_spans(earlier)]
    leads = [sentence for sentence in sentences if sentence.endswith(":")] if _IN_LIST.search(earlier) else []
    found = leads or (sentences if _REFERS_BACK.match(body) else [])
    return textwrap.shorten(found[-1], LONGEST_LEAD, placeholder="") if found else ""


def _runs(tokenizer: Tokenizer, text: str) -> Iterator[list[Place]]:
    run: list[Place] = []
    size = 0
    for start, end in sentence_spans(text):
        offsets = tokenizer.encode(text[start:end], add_special_tokens=False).offsets
        for first in range(0, len(offsets), WINDOW):
            piece = offsets[first : first + WINDOW]
            if run and size + len(piece) > WINDOW:
                yield run
                run, size = [], 0
            run.append((start + piece[0][0], start + piece[-1][1]))
            size += len(piece)
    if run:
        yield run


def windows(tokenizer: Tokenizer, passage: PassageInContext) -> Iterator[Window]:
    text, heading = _without_noise(passage.text), _heading(passage.heading)
    for number, run in enumerate(_runs(tokenizer, text)):
        start, end = run[0][0], run[-1][1]
        earlier = text[max(0, start - 2000) : start] if number else _without_noise(passage.before[-2000:]).rstrip()
        lines = (("#", heading), ("<", _lead(earlier, text[start:end])))
        yield Window("".join(f"{mark} {line}\n" for mark, line in lines if line.strip()), text[start:end], run)
