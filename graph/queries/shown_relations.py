"""Chooses which relations to show among entities that have too many. Hubs all touch each other as a workspace grows."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from django.db.models import TextField
from django.db.models.functions import Cast

from graph.models import RelationQuerySet


def thinned(
    relations: RelationQuerySet, ids: Iterable[UUID], most: int, *, opened: Iterable[UUID] = ()
) -> tuple[RelationQuerySet, bool]:
    """At most this many of the relations among the entities, and whether any were left out.

    Each entity gets one before any gets a second. Its first leads to the entity that is earliest in `ids`, which keeps
    the piece connected. After that come those with the most memories. The `opened` entities keep theirs besides, up to
    as many again.
    """
    # As text, since most of the time would go into building the ids of relations that are left out.
    places = {str(entity_id): place for place, entity_id in enumerate(ids)}
    texts = (Cast(end, TextField()) for end in ("source_id", "target_id"))
    among = relations.filter(source_id__in=places, target_id__in=places)
    by_later_end, open_ids, of_opened = defaultdict(list), set(map(str, opened)), []
    for row, memories, *ends in among.order_by().values_list("row", "memories__len", *texts):
        earlier, later = sorted(map(places.__getitem__, ends))
        by_later_end[later].append((-memories, earlier, row))
        if not open_ids.isdisjoint(ends):
            of_opened.append((later, row))
    turns = []
    for later, own in by_later_end.items():
        first = min(own, key=lambda each: (each[1], each))
        in_order = [first, *sorted(each for each in own if each is not first)]
        turns += [(turn, later, row) for turn, (*_, row) in enumerate(in_order)]
    kept = [row for *_, row in (*sorted(turns)[:most], *sorted(of_opened)[:most])]
    return relations.filter(row__in=kept), len(turns) > most
