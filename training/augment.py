"""Varies an example each time that it is seen, so that the network learns from context and not from names."""

import random
from collections import defaultdict
from dataclasses import replace

from graph import ontology
from graph.known_names import known_things
from training.labels import PRODUCT_KEY, Example, LabelledSpan

SWAP = 0.25
LOWER_CASE = 0.03
NO_FULL_STOP = 0.1
# In one market, a well-known service is a rival.
SERVICE_AS_RIVAL = 0.15


def _pool(span: LabelledSpan, surface: str) -> tuple[str, bool, bool]:
    """The pool of names that this one may be swapped with: same type and look. All coined words share one pool."""
    capital, single = surface[0].isupper(), " " not in surface
    if capital and single and span.type in {"Product", "Competitor", "Organization"}:
        return "coined", True, True
    return span.type, capital and span.start > 0, surface.endswith("s") and not capital


def _rewrite(example: Example, span: LabelledSpan, surface: str) -> Example:
    shift = len(surface) - (span.end - span.start)
    spans = tuple(
        replace(
            other,
            start=other.start + shift * (other.start >= span.end),
            end=other.end + shift * (other.end >= span.end),
        )
        for other in example.spans
    )
    return replace(example, text=example.text[: span.start] + surface + example.text[span.end :], spans=spans)


class Augmenter:
    def __init__(self, examples: list[Example], rng: random.Random) -> None:
        self.rng = rng
        pools = defaultdict(set)
        for example in examples:
            for span in filter(lambda span: span.start and self._is_plain_name(example, span), example.spans):
                surface = example.text[span.start : span.end]
                pools[_pool(span, surface)].add(surface)
        for thing in known_things():
            pools["Integration" if thing.is_service else "Technology", thing.names[0][0].isupper(), False].add(
                thing.names[0]
            )
        self.services = [thing.names[0] for thing in known_things() if thing.is_service]
        self.pools = {key: sorted(names) for key, names in pools.items()}

    @staticmethod
    def _is_plain_name(example: Example, span: LabelledSpan) -> bool:
        holds_another = any(span.start <= o.start and o.end <= span.end for o in example.spans if o is not span)
        return span.type not in ontology.CLAUSES and not holds_another

    def vary(self, example: Example) -> Example:
        swaps: dict[str, str | None] = {}
        for index in range(len(example.spans)):
            span = example.spans[index]
            if not self._is_plain_name(example, span):
                continue
            surface = example.text[span.start : span.end]
            if span.key not in swaps:
                pool = self.pools.get(_pool(span, surface))
                swaps[span.key] = self.rng.choice(pool) if pool and self.rng.random() < SWAP else None
                if span.type == "Competitor" and self.rng.random() < SERVICE_AS_RIVAL:
                    swaps[span.key] = self.rng.choice(self.services)
            if swap := swaps[span.key]:
                example = _rewrite(example, span, swap[0].upper() + swap[1:] if surface[0].isupper() else swap)
        example = replace(example, product=example.product and (swaps.get(PRODUCT_KEY) or example.product))
        text = example.text
        if self.rng.random() < LOWER_CASE and len(text.lower()) == len(text):
            text = text.lower()
        if self.rng.random() < NO_FULL_STOP and all(span.end < len(text) for span in example.spans):
            text = text.removesuffix(".")
        return replace(example, text=text)
