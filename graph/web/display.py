"""How the vocabulary looks and reads on a page."""

from graph import ontology
from graph.models import Relation
from graph.queries.questions import Rationale

_SHAPES = ("ellipse", "round-rectangle", "diamond", "hexagon")

GROUPS = {
    group: [name for name, kind in ontology.ENTITY_TYPES.items() if kind.group == group] for group in ontology.Group
}
# Colour tells the groups apart, and shape the types within one.
SHAPES = {name: _SHAPES[number] for names in GROUPS.values() for number, name in enumerate(names)}

# A relation that is less certain than this is shown as doubtful.
DOUBTFUL = 0.6

# Each relation type, as it reads from its target's side.
READS_BACK = {
    "part_of": "contains",
    "depends_on": "is needed by",
    "built_with": "is used to build",
    "integrates_with": "is called by",
    "chosen_over": "was passed over for",
    "supersedes": "was superseded by",
    "informs": "is informed by",
    "affects": "is affected by",
    "threatens": "is threatened by",
    "mitigates": "is mitigated by",
    "measures": "is measured by",
    "requests": "was asked for by",
    "uses": "is used by",
    "targets": "is the aim of",
    "includes": "is included in",
    "acquires": "is brought in by",
    "competes_with": "competes with",
    "owns": "is owned by",
    "works_at": "employs",
    "introduced": "was introduced by",
}


def is_doubtful(relation: Relation) -> bool:
    return relation.confidence is not None and relation.confidence < DOUBTFUL


def is_private(relation: Relation) -> bool:
    """Whether a relation is private, going by its sentences: a private layer also holds copies of shared relations."""
    return any(fact.private_to_id for fact in relation.sentences)


def own_reason(relation: Relation) -> str:
    """Its reason, unless that only repeats a sentence that is shown anyway."""
    return "" if any(relation.reason == fact.text for fact in relation.sentences) else relation.reason


def reasons(rationale: Rationale) -> list[str]:
    return list(dict.fromkeys(filter(None, map(own_reason, [*rationale.rejected, *rationale.affects]))))
