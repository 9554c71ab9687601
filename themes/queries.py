"""Themes as one reader sees them: the shared ones with the reader's private memories laid over them, and their own."""

from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, Sum, When
from django.db.models.functions import Coalesce

from accounts.actor import Actor
from accounts.common.validation import require_storable
from accounts.errors import NotFoundError
from accounts.visibility import Layer
from memories.bounded_queries import among
from memories.embeddings.choice import model_named
from memories.embeddings.nearest import Nearest
from memories.models import Edge, Memory, MemoryQuerySet, Status
from themes.members import WRITTEN_BY_BRAIN
from themes.models import Placement, Theme

SUGGESTED = 20
# On its own page, a larger theme's joins are estimated from this many of its members.
SAMPLED = 300


@dataclass(frozen=True)
class Voice:
    """A persona, or a user who wrote without one."""

    name: str
    count: int


@dataclass(frozen=True)
class Join:
    """The edges between the members of two themes, taken together."""

    source: Theme
    target: Theme
    edges: int
    weight: float
    is_estimate: bool


def list_themes(*, actor: Actor, q: str = "", memory: UUID | None = None) -> QuerySet[Theme]:
    """The largest first. `q` looks in names and summaries, and `memory` gives the theme that holds it."""
    own = Placement.objects.in_layer(Layer.of(actor)).filter(theme=OuterRef("id"))
    laid_over = Coalesce(Subquery(own.values("theme").annotate(count=Count("*")).values("count")), 0)
    # A theme has no name between the step that forms it and the one that describes it.
    found = Theme.objects.visible_to(actor).exclude(name="").defer("centre", "sources")
    size = F("member_count") + Case(When(private_to=None, then=laid_over), default=0)
    found = found.annotate(size=size)  # type: ignore[no-redef]
    if q:
        require_storable(q, "q")
        found = found.filter(Q(name__icontains=q) | Q(summary__icontains=q))
    if memory:
        found = found.filter(id__in=Placement.objects.visible_to(actor).filter(memory=memory).values("theme"))
    return found.order_by(F("size").desc(), "name", "id")


def get_theme(*, actor: Actor, theme_id: UUID) -> Theme:
    theme = list_themes(actor=actor).filter(id=theme_id).first()
    if theme is None:
        raise NotFoundError("There is no such theme.")
    return theme


def theme_memories(*, actor: Actor, theme: Theme) -> MemoryQuerySet:
    """Newest first."""
    return Memory.objects.visible_to(actor).for_display().filter(placement__theme=theme)


def memories_in_no_theme(*, actor: Actor) -> MemoryQuerySet:
    """Those that a dream found no theme for, newest first."""
    loose = Placement.objects.visible_to(actor).filter(theme=None, former_theme=None)
    return Memory.objects.visible_to(actor).for_display().filter(among("id", loose.values("memory")))


def voices(*, actor: Actor, themes: list[Theme]) -> dict[UUID, list[Voice]]:
    """Who wrote each theme's memories, the busiest first."""
    members = Memory.objects.visible_to(actor).filter(placement__theme__in=themes)
    rows = members.values_list("placement__theme", Coalesce("persona__name", "author__username"))
    found: dict[UUID, list[Voice]] = {theme.id: [] for theme in themes}
    for theme_id, name, count in rows.annotate(count=Count("*")).order_by():
        if name:
            found[theme_id].append(Voice(name, count))
    return {id_: sorted(each, key=lambda voice: (-voice.count, voice.name)) for id_, each in found.items()}


def joins(*, actor: Actor, theme: Theme | None = None, estimate: bool = False) -> list[Join]:
    """The strongest first: all of them, or one theme's with that theme as their source."""
    ends = ("source__placement__theme", "target__placement__theme")
    edges = Edge.objects.visible_to(actor).exclude(**{ends[0]: F(ends[1])})
    # Each half can use an index, where the whole would scan the workspace's edges.
    parts = [edges.filter(**{end: theme}) for end in ends] if theme else [edges]
    scale = max(theme.size / SAMPLED, 1) if theme and estimate else 1
    if scale > 1:
        sample = Placement.objects.visible_to(actor).filter(theme=theme).values("memory")[:SAMPLED]
        parts = [edges.filter(among(end, sample)) for end in ("source", "target")]
    themes = {each.id: each for each in list_themes(actor=actor)}
    counts: Counter[tuple[UUID, ...]] = Counter()
    weights: dict[tuple[UUID, ...], float] = {}
    for part in parts:
        for *ids, count, weight in part.values_list(*ends).annotate(Count("id"), Sum("weight")):
            if themes.keys() >= set(ids):
                pair = tuple(sorted(ids, key=lambda id_: (themes[id_] != theme, id_)))
                counts[pair] += round(scale * count)
                weights[pair] = weights.get(pair, 0) + scale * weight
    found = [
        Join(themes[pair[0]], themes[pair[1]], counts[pair], weight, scale > 1) for pair, weight in weights.items()
    ]
    return sorted(found, key=lambda join: (-join.weight, join.source.id, join.target.id))


def suggest_members(*, actor: Actor, name: str) -> list[Memory]:
    """The memories nearest in meaning to the name of a theme that someone is about to create."""
    require_storable(name, "name")
    model = model_named(actor.workspace.embedding_model)
    nearest = Nearest(Layer.of(actor), model, Q(memory__status=Status.ACTIVE))
    ids = nearest.to(model.read_query(name).vector, SUGGESTED)
    found = Memory.objects.visible_to(actor).for_display().exclude(WRITTEN_BY_BRAIN).in_bulk(ids)
    return [found[memory_id] for memory_id in ids if memory_id in found]
