"""One answer: recall, read the best memories, and say whether they answer."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings

from accounts.actor import Actor
from accounts.visibility import Layer
from brain.recall import service as recalling
from brain.recall.answers import confidence, writing
from brain.recall.answers.disagreement import overruled
from brain.recall.answers.quotes import Quote, ScoredQuote, best_quotes, reranked
from brain.recall.answers.sets import EntitySet, entity_set
from brain.recall.ranking import Ranking
from brain.recall.recalled import Recalled, Recollection
from brain.recall.reranker import break_ties
from brain.recall.store import open_store

# Of recall's best, so many are reranked, and so many of those are read for sentences.
RERANKED, READ = 6, 3
MAX_SENTENCES = 3
# A sentence that is this many points behind the best adds nothing.
BEHIND = 20
NEAREST = 3
NOT_KNOWN = "Nothing stored answers this."


@dataclass(frozen=True)
class Answer:
    # Best first. Empty if nothing stored answers.
    sentences: list[Quote]
    # What older memories said, that those sentences overrule.
    earlier: list[Quote]
    entities: EntitySet
    # What a language model wrote from the sentences.
    claims: list[writing.Claim]
    # What recall gives for the question.
    found: Recollection

    @property
    def known(self) -> bool:
        return bool(self.sentences)

    @property
    def text(self) -> str:
        if self.claims:
            return " ".join(f"{claim.text.strip()} [{claim.sentence}]" for claim in self.claims)
        return self.entities.text or " ".join(" ".join(each.text for each in self.sentences).split()) or NOT_KNOWN

    @property
    def further_sentence(self) -> Quote | None:
        """The best sentence that is not a member's own."""
        own = [member.quote for member in self.entities.members]
        return next((each for each in self.sentences if each not in own), None)

    @property
    def nearest(self) -> list[Recalled]:
        return [] if self.known else self.found.memories[:NEAREST]


def _read(actor: Actor, ranking: Ranking, recalled: list[Recalled], later: dict[UUID, UUID]) -> list[ScoredQuote]:
    """The best sentences, or none if they do not answer."""
    excerpts = reranked(ranking, recalled)
    chosen = {each.recalled.memory.id for each in excerpts[:READ]}
    chosen |= {later[id_] for id_ in chosen if id_ in later}
    quotes = best_quotes(ranking.question.query.text, [each for each in excerpts if each.recalled.memory.id in chosen])
    if quotes and confidence.is_enough(confidence.evidence(ranking, excerpts, quotes, actor.workspace.product)):
        return quotes
    return []


def _choose(quotes: list[ScoredQuote], later: dict[UUID, UUID]) -> tuple[list[Quote], list[Quote]]:
    """The sentences that answer, and the earlier ones that they overrule. News takes the place of what it overrules."""
    best_of = {each.quote.memory.id: each.quote for each in reversed(quotes)}
    sentences: list[Quote] = []
    earlier: dict[UUID, Quote] = {}
    for each in quotes:
        if each.score < quotes[0].score - BEHIND:
            continue
        quote = each.quote
        if quote.memory.id in later and later[quote.memory.id] in best_of:
            earlier.setdefault(quote.memory.id, quote)
            quote = best_of[later[quote.memory.id]]
        if quote not in sentences and len(sentences) < MAX_SENTENCES:
            sentences.append(quote)
    return sentences, [quote for id_, quote in earlier.items() if best_of[later[id_]] in sentences]


def _with_members(sentences: list[Quote], found: EntitySet) -> list[Quote]:
    """The best sentence that was read, and then one for each member."""
    chosen = sentences[:1] if found.members else sentences
    for member in found.members:
        if not any(member.quote.overlaps(each) and member.quote.text in each.text for each in chosen):
            chosen.append(member.quote)
    return chosen


def answer(
    *, actor: Actor, question: str, as_of: datetime | None = None, limit: int = RERANKED, **filters: Any
) -> Answer:
    """It strengthens no memory. `limit` is how many memories `found` has. For `filters`, see `matching`."""
    recalling.check_text(question, "question")
    parsed, selection = recalling.prepare(actor, question, as_of, filters)
    with open_store(Layer.of(actor), selection) as store:
        ranking = break_ties(recalling.search(store, parsed, limit).ranking)
        recalled = recalling.best_memories(store.layer, ranking, limit)
        found = Recollection(recalled, recalling.relations_of(actor, store, ranking, recalled))
        entities = entity_set(actor, store, ranking)
    later = overruled(actor, ranking, recalled[:RERANKED], has_one_answer=entities.is_single or not entities.members)
    sentences, earlier = _choose(_read(actor, ranking, recalled[:RERANKED], later), later)
    standing = [member for member in entities.members if not any(map(member.quote.overlaps, earlier))]
    entities = replace(entities, members=standing)
    sentences = _with_members(sentences, entities)
    claims = writing.write(actor, question, sentences) if sentences and settings.LLM_MODEL else []
    return Answer(sentences, earlier, entities, claims, found)
