"""Evidence (facts, mentions, statements, verdicts) is what is stored. Names, entities and relations follow from it."""

from collections import Counter
from datetime import datetime
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVector
from django.db import models
from django.db.models import Count, Exists, Expression, F, OuterRef, Q, Value
from django.db.models.functions import Coalesce
from django.db.models.lookups import GreaterThan, LessThanOrEqual
from django.utils import timezone

from accounts.models import Workspace
from accounts.visibility import Layer, Row, Scoped, ScopedQuerySet
from graph import ontology
from graph.resolution.resolver import Term
from memories.models import Memory

ENTITY_CHOICES = [(name, name) for name in ontology.ENTITY_TYPES]
RELATION_CHOICES = [(name, name) for name in ontology.RELATION_TYPES]
# What the search box matches the beginnings of words against. A query has to repeat its index's expression.
NAME_WORDS = SearchVector("key", config="simple")
_IS_WEIGHED = Q(type__in=sorted(ontology.WEIGHED))


class Extraction(models.Model):
    """How a memory was read."""

    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="extraction")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    extractor = models.CharField(max_length=200)
    note = models.TextField(blank=True, help_text="What went wrong on the way, if anything did.")
    finished_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.extractor} on memory {self.memory_id}"


class Fact(Scoped):
    """One sentence of a memory, with its span there."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="facts")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()


class Name(Scoped):
    """A spelling in one sense. Resolution points names at entities, so a merge never has to touch their mentions."""

    key = models.TextField()
    sense = models.CharField(max_length=10)
    # Two names can only be the same thing if a lookup key of one is a match key of the other. This limits how many
    # names a change can affect.
    lookup_keys = ArrayField(models.TextField())
    match_keys = ArrayField(models.TextField())
    entity_id = models.UUIDField(null=True, db_index=True, help_text="Empty while every mention of it is doubtful.")
    types = ArrayField(models.TextField(), default=list, help_text="Those that its mentions were given.")
    tally = models.JSONField(null=True, help_text="What its mentions add up to. Empty until they are counted.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "key", "sense", "private_to"], name="one_name", nulls_distinct=False
            )
        ]
        indexes = [
            # No GIN index has `fastupdate`, with which every look-up would read the whole list of pending entries.
            GinIndex(fields=["workspace", "lookup_keys"], name="name_lookup_keys", fastupdate=False),
            GinIndex(fields=["workspace", "match_keys"], name="name_match_keys", fastupdate=False),
            GinIndex(NAME_WORDS, name="name_words", fastupdate=False),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def term(self) -> Term:
        return Term(self.key, self.sense)


class Mention(Scoped):
    """A place where a fact names something."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="mentions")
    fact = models.ForeignKey(Fact, models.CASCADE, related_name="mentions")
    name = models.ForeignKey(Name, models.CASCADE, related_name="mentions")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    surface = models.TextField(help_text="Its words, without a leading article or a possessive.")
    is_reference = models.BooleanField(default=False, help_text="It points at a thing without naming it.")
    type = models.CharField(max_length=20, choices=ENTITY_CHOICES)
    confidence = models.FloatField()
    type_confidence = models.FloatField()
    description_score = models.SmallIntegerField(default=0, help_text="How well its fact would do as a description.")
    retired_at = models.DateTimeField(null=True, help_text="When the thing was retired, or the person left their job.")
    occurred_at = models.DateTimeField()
    extractor = models.CharField(max_length=200)

    class Meta:
        indexes = [models.Index(fields=["name"], name="mention_retired", condition=Q(retired_at__isnull=False))]


class Statement(Scoped):
    """A relation as one fact states it, between two of its mentions."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="statements")
    fact = models.ForeignKey(Fact, models.CASCADE, related_name="statements")
    source = models.ForeignKey(Mention, models.CASCADE, related_name="+")
    target = models.ForeignKey(Mention, models.CASCADE, related_name="+")
    # Copies of its mentions' names, so that the statements between two hubs are found without reading all of either's.
    source_name = models.ForeignKey(Name, models.CASCADE, related_name="+", db_index=False)
    target_name = models.ForeignKey(Name, models.CASCADE, related_name="+")
    type = models.CharField(max_length=20, choices=RELATION_CHOICES)
    reason = models.TextField(blank=True)
    confidence = models.FloatField(null=True)
    role = models.TextField(blank=True)
    valid_from = models.DateTimeField(null=True)
    valid_to = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["source_name", "target_name"], name="statement_names"),
            models.Index(fields=["source_name"], name="statement_winner", condition=_IS_WEIGHED),
            models.Index(fields=["target_name"], name="statement_loser", condition=_IS_WEIGHED),
        ]


class VerdictKind(models.TextChoices):
    TYPE = "type"
    NAME = "name"
    SAME = "same"
    DIFFERENT = "different"
    REMOVE = "remove"
    DENY = "deny"
    END = "end"


class Verdict(Scoped):
    """What a fix or a plain note settles about one name, or two. It outweighs whatever a reader found."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="verdicts")
    fact = models.ForeignKey(Fact, models.CASCADE, related_name="verdicts")
    kind = models.CharField(max_length=10, choices=VerdictKind)
    name = models.ForeignKey(Name, models.CASCADE, related_name="+")
    other = models.ForeignKey(Name, models.CASCADE, null=True, related_name="+")
    value = models.TextField(blank=True, help_text="What to call it, or the type of the relation.")
    types = ArrayField(models.TextField(), default=list, help_text="Those that it may have, the default first.")
    since = models.DateTimeField(null=True, help_text="A denial leaves earlier memories alone.")
    until = models.DateTimeField(null=True, help_text="The last date that a denial covers, or when the relation ended.")
    occurred_at = models.DateTimeField()
    is_fix = models.BooleanField()

    @property
    def strength(self) -> tuple[object, ...]:
        """Sort key: a fix beats a note, and a later verdict an earlier one. The rest breaks ties repeatably."""
        names = [name.term for name in (self.name, self.other) if name]
        return self.is_fix, self.occurred_at, self.kind, names, self.value, self.types


class OverlaidQuerySet(ScopedQuerySet[Row]):
    """Derived rows. A reader's private row hides the shared rows that stand for the same thing."""

    same_thing: tuple[str, ...]

    def _is_overlaid(self, layer: Layer) -> Exists:
        alike = {name: OuterRef(name) for name in self.same_thing}
        return Exists(self.model._base_manager.filter(**layer.columns, **alike))

    def _is_seen(self, layer: Layer) -> Q:
        if layer.user_id is None:
            return Q(**layer.columns)
        return super()._is_seen(layer) & (Q(private_to=layer.user_id) | ~Q(self._is_overlaid(layer)))

    def count_by_type(self, layer: Layer) -> dict[str, int]:
        """How many rows of each type the layer sees, most first. Shared rows are counted separately, from an index."""

        def counted(rows: Self) -> Counter[str]:
            return Counter(dict(rows.order_by().values_list("type").annotate(count=Count("*"))))

        shared = self.in_layer(layer.shared)
        counts = counted(shared)
        if layer.user_id is not None:
            counts += counted(self.in_layer(layer))
            counts -= counted(shared.filter(self._is_overlaid(layer)))
        return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0])))


class EntityQuerySet(OverlaidQuerySet["Entity"]):
    same_thing = ("id",)

    def _unanswered(self, layer: Layer, entity_type: str, answer: str) -> Self:
        answers = Relation.objects.seen_from(layer).holding().filter(type=answer, target_id=OuterRef("id"))
        return self.filter(~Exists(answers), type=entity_type, retired_at=None)

    def open_hypotheses(self, layer: Layer) -> Self:
        """The hypotheses that nothing visible to the layer has superseded."""
        return self._unanswered(layer, "Hypothesis", "supersedes")

    def unmitigated_risks(self, layer: Layer) -> Self:
        return self._unanswered(layer, "Risk", "mitigates")


class Entity(Scoped):
    row = models.BigAutoField(primary_key=True)
    # A shared entity and the private rows that lie over it have one id.
    id = models.UUIDField()
    name = models.TextField()
    type = models.CharField(max_length=20, choices=ENTITY_CHOICES)
    aliases = ArrayField(models.TextField(), default=list)
    keys = ArrayField(models.TextField(), default=list, help_text="Its name and aliases, as they are looked up.")
    description = models.TextField(blank=True)
    evidence_count = models.PositiveIntegerField(default=0, help_text="How many memories mention it.")
    degree = models.PositiveIntegerField(default=0, help_text="How many of its relations have not ended.")
    first_seen = models.DateTimeField()
    retired_at = models.DateTimeField(null=True)

    objects = EntityQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        verbose_name_plural = "entities"
        ordering = ["-degree", "-evidence_count", "name", "id"]
        constraints = [models.UniqueConstraint(fields=["id", "private_to"], name="one_entity", nulls_distinct=False)]
        indexes = [
            models.Index(fields=["workspace", "-degree", "-evidence_count"], name="entity_hubs"),
            models.Index(
                fields=["workspace", "row"], name="entity_shared", condition=Q(private_to=None), include=["type"]
            ),
            GinIndex(fields=["keys"], name="entity_keys", fastupdate=False),
            models.Index(
                fields=["workspace", "type", "-first_seen"],
                name="entity_open_questions",
                condition=Q(type__in=["Hypothesis", "Risk"]),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def group(self) -> ontology.Group:
        return ontology.ENTITY_TYPES[self.type].group


class RelationQuerySet(OverlaidQuerySet["Relation"]):
    same_thing = ("source_id", "target_id")

    # An unknown time passes both tests. Written with OR, they would tempt the planner to read a whole index by date.
    def begun_by(self, moment: datetime | Expression) -> Self:
        return self.filter(Coalesce(LessThanOrEqual(F("since"), moment), Value(True)))

    def lasting_past(self, moment: datetime | Expression) -> Self:
        return self.filter(Coalesce(GreaterThan(F("valid_to"), moment), Value(True)))

    def ended_by(self, moment: datetime | None = None) -> Self:
        return self.filter(valid_to__lte=moment or timezone.now())

    def holding(self, as_of: datetime | None = None) -> Self:
        moment = as_of or timezone.now()
        return self.begun_by(moment).lasting_past(moment)

    def begun_between(self, since: datetime, until: datetime) -> Self:
        return self.filter(since__gt=since, since__lte=until).order_by("-since", "id")

    def ended_between(self, since: datetime, until: datetime) -> Self:
        return self.filter(valid_to__gt=since, valid_to__lte=until).order_by("-valid_to", "id")

    def touching(self, entity_ids: object) -> Self:
        return self.filter(Q(source_id__in=entity_ids) | Q(target_id__in=entity_ids))


class Relation(Scoped):
    """One stretch of time in which a relation held. One that holds twice has two rows."""

    row = models.BigAutoField(primary_key=True)
    id = models.UUIDField(db_index=True)
    type = models.CharField(max_length=20, choices=RELATION_CHOICES)
    source_id = models.UUIDField()
    target_id = models.UUIDField()
    reason = models.TextField(blank=True)
    confidence = models.FloatField(null=True, help_text="Empty means certain.")
    roles = models.JSONField(default=list, help_text="Pairs of an ISO time and the role from then on.")
    valid_from = models.DateTimeField(null=True, help_text="Its stated start.")
    since = models.DateTimeField(null=True, help_text="Its stated start, or else its earliest evidence.")
    valid_to = models.DateTimeField(null=True)
    memories = ArrayField(models.UUIDField())
    facts = ArrayField(models.BigIntegerField())

    objects = RelationQuerySet.as_manager()  # type: ignore[misc]

    # Filled in by `graph.queries.lookup.with_ends`, since the ends differ by reader.
    source: Entity
    target: Entity
    sentences: list[Fact]

    class Meta:
        ordering = ["type", "source_id", "target_id", "id"]
        indexes = [
            models.Index(fields=["source_id", "target_id"], name="relation_ends"),
            # With these, a hub's newest relations are found without reading the others.
            models.Index(F("source_id"), F("since").desc(nulls_last=True), F("type"), name="relation_from"),
            models.Index(F("target_id"), F("since").desc(nulls_last=True), F("type"), name="relation_to"),
            GinIndex(fields=["memories"], name="relation_memories", fastupdate=False),
            GinIndex(
                fields=["memories"],
                name="relation_ended_memories",
                condition=Q(valid_to__isnull=False),
                fastupdate=False,
            ),
            models.Index(fields=["workspace", "-since"], name="relation_began"),
            models.Index(
                fields=["workspace", "type"],
                name="relation_shared",
                condition=Q(private_to=None),
                include=["since", "valid_to"],
            ),
            models.Index(fields=["workspace", "-valid_to"], name="relation_ended", condition=Q(valid_to__isnull=False)),
        ]

    def __str__(self) -> str:
        return f"{self.type} {self.id}"

    @property
    def reads_as(self) -> str:
        return ontology.RELATION_TYPES[self.type].reads_as

    def ended_by(self, moment: datetime | None = None) -> bool:
        return self.valid_to is not None and self.valid_to <= (moment or timezone.now())

    @property
    def has_ended(self) -> bool:
        return self.ended_by()

    def role(self, as_of: datetime | None = None) -> str:
        moment = as_of or timezone.now()
        held = [role for since, role in self.roles if datetime.fromisoformat(since) <= moment]
        return str(held[-1] if held else self.roles[0][1] if self.roles else "")


class Redirect(Scoped):
    """Where the id of a merged entity leads."""

    old_id = models.UUIDField(db_index=True)
    new_id = models.UUIDField(db_index=True)
