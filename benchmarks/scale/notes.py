"""An endless, seeded stream of labelled notes: the training corpus's sentences, about names drawn by Zipf's law."""

import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, count

from graph import ontology
from training.labels import CORPUS, ROLE, Example, LabelledSpan, read_file

# How many go through the real pipeline, on top of a store.
WRITTEN = 300
AUTHORS = 20
PROJECTS = 40
AREAS = 10
PRIVATE_SHARE = 0.03
# The rest keep the sentence's own name, so that things go on belonging to subjects.
SWAPPED_SHARE = 0.7
_NUMBER = re.compile(r"(?<![\w.,:-])[1-9]\d?(?![\w.,:-])")


@dataclass(frozen=True)
class Note:
    labelled: Example
    author: int
    project: int
    episode: str
    is_private: bool

    @property
    def text(self) -> str:
        return self.labelled.text

    @property
    def labels(self) -> dict[str, str]:
        """An area follows the subject, where a project does not. Half of the subjects have none."""
        subject = zlib.crc32(self.labelled.company.encode()) % (2 * AREAS)
        area = f"root/part-{subject}" if subject < AREAS else ""
        scope = "private" if self.is_private else "shared"
        return {"project": f"project-{self.project}", "area": area, "episode": self.episode, "scope": scope}


@cache
def _zipf_weights(size: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, size + 1)))


def zipf(rng: random.Random, size: int) -> int:
    """A number below `size`. The n-th comes up 1/n times as often as the first."""
    return rng.choices(range(size), cum_weights=_zipf_weights(size))[0]


@cache
def _companies() -> list[list[Example]]:
    return [read_file(path)[0] for path in sorted([*CORPUS.glob("notes-*.txt"), *CORPUS.glob("records-*.txt")])]


@cache
def names_by_type() -> dict[str, list[str]]:
    """The corpus's names, commonest first, and then as many again that are made of two of them."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example in (example for company in _companies() for example in company):
        for span in example.spans:
            if span.type not in {*ontology.CLAUSES, ROLE}:
                counts[span.type][example.text[span.start : span.end]] += 1
    rng, pools = random.Random(0), {}
    for kind, counted in counts.items():
        names = [name for name, _ in counted.most_common()]
        heads = [name.split()[-1] for name in names if " " in name]
        pools[kind] = list(dict.fromkeys([*names, *(f"{name.split()[0]} {rng.choice(heads)}" for name in names)]))
    return pools


def _draw(rng: random.Random, kind: str) -> str:
    names = names_by_type()[kind]
    return names[zipf(rng, len(names))]


def _edited(example: Example, start: int, end: int, words: str) -> Example:
    """The spans around the edit stretch, and those after it move."""
    shift = len(words) - (end - start)
    spans = (
        LabelledSpan(s.start + shift * (s.start >= end), s.end + shift * (s.end >= end), s.type, s.key)
        for s in example.spans
    )
    return replace(example, text=example.text[:start] + words + example.text[end:], spans=tuple(spans))


def _holds_another(span: LabelledSpan, example: Example) -> bool:
    return any(other != span and span.start <= other.start and other.end <= span.end for other in example.spans)


def _varied(example: Example, rng: random.Random) -> Example:
    names: dict[str, str] = {}
    for number in range(len(example.spans)):
        span = example.spans[number]
        if span.type == ROLE or _holds_another(span, example):
            continue
        own = example.text[span.start : span.end]
        if span.key not in names and rng.random() >= SWAPPED_SHARE:
            names[span.key] = own
        elif span.key not in names:
            # A decision that names nothing would otherwise come back word for word.
            is_clause = span.type in ontology.CLAUSES
            names[span.key] = f"{own} for {_draw(rng, 'Feature')}" if is_clause else _draw(rng, span.type)
        example = _edited(example, span.start, span.end, names[span.key])
    for match in reversed(list(_NUMBER.finditer(example.text))):
        if not any(span.start < match.end() and match.start() < span.end for span in example.spans):
            example = _edited(example, *match.span(), str(rng.randint(2, 28)))
    return example


def _joined(first: Example, second: Example) -> Example:
    shift = len(first.text) + 1
    spans = (LabelledSpan(s.start + shift, s.end + shift, s.type, f"{s.key}'") for s in second.spans)
    relations = (
        replace(relation, source=f"{relation.source}'", target=f"{relation.target}'") for relation in second.relations
    )
    return Example(first.company, f"{first.text} {second.text}", (*first.spans, *spans), (*first.relations, *relations))


def _labelled(company: list[Example], rng: random.Random) -> Example:
    example = _varied(rng.choice(company), rng)
    # A sentence without a name cannot be varied, so it never stands alone.
    if not example.spans or rng.random() < 0.2:
        return _joined(example, _varied(rng.choice(company), rng))
    return example


def notes(seed: str) -> Iterator[Note]:
    """No two have the same text. Half belong to episodes: runs by one author on one subject."""
    rng, seen = random.Random(seed), set()
    for run in count():
        company, author, project = rng.choice(_companies()), zipf(rng, AUTHORS), zipf(rng, PROJECTS)
        length = rng.randint(3, 15) if rng.random() < 0.1 else 1
        is_private = rng.random() < PRIVATE_SHARE
        for labelled in (_labelled(company, rng) for _ in range(length)):
            if labelled.text not in seen:
                seen.add(labelled.text)
                yield Note(labelled, author, project, f"{seed} meeting {run}" if length > 1 else "", is_private)


def queries(seed: str) -> Iterator[str]:
    """Questions about names as popular as in the notes, and the opening words of notes that no store holds."""
    rng = random.Random(seed)
    forms = ["What do we know about {}?", "Why did we choose {}?", "Who owns {}?", "What depends on {}?"]
    for note in notes(seed):
        names = [note.text[span.start : span.end] for span in note.labelled.spans]
        if names and rng.random() < 0.5:
            yield rng.choice([*forms, "What changed for {} last month?"]).format(rng.choice(names))
        else:
            yield " ".join(note.text.split()[:12])
