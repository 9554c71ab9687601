import uuid
from collections.abc import Collection
from datetime import datetime, timedelta
from datetime import timezone as fixed_zone
from typing import Self
from uuid import UUID

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex, OpClass
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.db.models.functions import Cast, Upper
from django.utils import timezone
from pgvector.django import HalfVectorField, HnswIndex

from accounts.models import Persona, Token
from accounts.visibility import Scoped, ScopedQuerySet
from memories.areas import models as _areas  # noqa: F401
from memories.embeddings.hub import E5_SMALL
from memories.imports import models as _imports  # noqa: F401 (Django looks for an app's models only here)
from memories.readings import models as _readings  # noqa: F401
from memories.sources.models import Document, Passage

FRACTION = [MinValueValidator(0.0), MaxValueValidator(1.0)]


class Scope(models.TextChoices):
    SHARED = "shared"
    PRIVATE = "private"


class Kind(models.TextChoices):
    FACT = "fact"
    DECISION = "decision"
    PREFERENCE = "preference"
    STATUS = "status"


class Basis(models.TextChoices):
    OBSERVED = "observed"
    TOLD = "told"
    DERIVED = "derived"
    SPECULATED = "speculated"


class Authority(models.TextChoices):
    OFFICIAL = "official"
    NORMAL = "normal"
    HEARSAY = "hearsay"


class Status(models.TextChoices):
    ACTIVE = "active"
    FADED = "faded"
    CORRECTED = "corrected"
    SUPERSEDED = "superseded"


# A superseded memory was true in its day, so it stays in the graph as history.
BELIEVED_STATUSES = (Status.ACTIVE, Status.SUPERSEDED)


class MemoryQuerySet(ScopedQuerySet["Memory"]):
    def current(self, as_of: datetime | None = None) -> Self:
        """What is believed now, or what was the case at that time."""
        if as_of is None:
            return self.filter(status=Status.ACTIVE)
        return self.lasting_past(as_of).filter(occurred_at__lte=as_of)

    def lasting_past(self, moment: datetime) -> Self:
        """The memories that are active, or were superseded only after that time."""
        return self.filter(Q(status=Status.ACTIVE) | Q(status=Status.SUPERSEDED, superseded_at__gt=moment))

    def for_display(self) -> Self:
        return self.select_related(
            "author", "persona", "strength", "previous", "correction", "passage__document__source"
        )


class Memory(Scoped):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    token = models.ForeignKey(Token, models.SET_NULL, null=True, blank=True, related_name="+")
    original_author = models.CharField(
        max_length=150, blank=True, default="", help_text="Its author in an export, where `author` only imported it."
    )
    persona = models.ForeignKey(Persona, models.SET_NULL, null=True, blank=True, related_name="+")

    text = models.TextField()
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.FACT)
    importance = models.FloatField(default=0.5, validators=FRACTION)
    confidence = models.FloatField(default=0.8, validators=FRACTION)
    stated_confidence = models.FloatField(
        null=True, blank=True, help_text="What its author gave, while corroboration keeps `confidence` above that."
    )
    basis = models.CharField(max_length=12, choices=Basis, default=Basis.TOLD)
    authority = models.CharField(max_length=12, choices=Authority, default=Authority.NORMAL)

    project = models.CharField(max_length=100, blank=True)
    # Under this collation one index serves a prefix, which finds the areas below, and an order too.
    area = models.CharField(
        max_length=200, blank=True, db_collation="C", help_text="A schema key such as root/api/auth."
    )
    episode = models.CharField(max_length=300, blank=True, help_text="Shared by one conversation or document.")
    heading = models.CharField(max_length=300, blank=True, help_text="Where it stood in its document.")
    source = models.CharField(max_length=1000, blank=True)
    external_id = models.CharField(max_length=300, blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    record = models.JSONField(null=True, blank=True, help_text="Its place in a decision record: see memories.records.")
    fix = models.JSONField(null=True, blank=True, help_text="What it puts right in the graph: see graph.fixes.")
    passage = models.ForeignKey(Passage, models.SET_NULL, null=True, blank=True, related_name="memories")

    status = models.CharField(max_length=12, choices=Status, default=Status.ACTIVE)
    previous = models.OneToOneField(
        "self", models.SET_NULL, null=True, blank=True, related_name="correction", help_text="The version it corrects."
    )
    superseded_at = models.DateTimeField(null=True, blank=True)
    occurred_at = models.DateTimeField(default=timezone.now)
    utc_offset = models.DurationField(default=timedelta, help_text="Of the zone in which `occurred_at` was given.")
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(null=True, blank=True)
    updated_by = models.CharField(
        max_length=150, blank=True, default="", db_default="", help_text="Who rewrote it, unless its first writer did."
    )

    objects = MemoryQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        verbose_name_plural = "memories"
        ordering = ["-occurred_at", "-created_at", "id"]
        indexes = [
            models.Index(fields=["workspace", "-occurred_at", "-created_at"], name="memory_newest"),
            models.Index(
                fields=["workspace", "episode", "created_at"], name="memory_episode", condition=~Q(episode="")
            ),
            models.Index(
                "workspace",
                Upper("project"),
                models.F("occurred_at").desc(),
                name="memory_project",
                condition=~Q(project=""),
                include=["project", "status", "private_to", "created_at"],
            ),
            GinIndex(
                OpClass("metadata", "jsonb_path_ops"),
                name="memory_metadata",
                condition=~Q(metadata={}),
                fastupdate=False,
            ),
            # With these columns, the areas are counted without a visit to the table.
            models.Index(fields=["workspace", "area"], name="memory_area", include=["status", "private_to"]),
            models.Index(fields=["workspace"], name="memory_record", condition=Q(record__isnull=False)),
            models.Index(fields=["workspace", "-occurred_at"], name="memory_fix", condition=Q(fix__isnull=False)),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "external_id", "private_to"],
                name="memory_external_id",
                condition=~Q(external_id=""),
                nulls_distinct=False,
            )
        ]

    def __str__(self) -> str:
        # Not its text: the admin's log keeps this string, and would outlive a deletion.
        return f"memory {self.id}"

    @property
    def scope(self) -> Scope:
        return Scope.PRIVATE if self.private_to_id else Scope.SHARED

    @property
    def local_time(self) -> datetime:
        """`occurred_at` on its writer's clock, which decides what day "today" is."""
        return self.occurred_at.astimezone(fixed_zone(self.utc_offset))

    @local_time.setter
    def local_time(self, moment: datetime) -> None:
        self.occurred_at, self.utc_offset = moment, moment.utcoffset() or timedelta()

    @property
    def document(self) -> Document | None:
        """The document that it was imported from. None if the document is more private than the memory."""
        document = self.passage.document if self.passage else None
        return document if document and self.layer.sees(document.private_to_id) else None

    def _if_as_visible(self, version: "Memory | None") -> "Memory | None":
        return version if version and self.layer.sees(version.private_to_id) else None

    @property
    def earlier_version(self) -> "Memory | None":
        return self._if_as_visible(self.previous)

    @property
    def later_version(self) -> "Memory | None":
        return self._if_as_visible(getattr(self, "correction", None))

    @property
    def writer(self) -> str:
        """The name of whoever wrote its current text."""
        return str(self.updated_by or self.persona or self.author or "")

    @property
    def own_confidence(self) -> float:
        """The confidence that its author gave, before any corroboration."""
        return self.confidence if self.stated_confidence is None else self.stated_confidence

    @property
    def headed_text(self) -> str:
        """The text with its heading, as recall searches it. The heading says what a paragraph is about."""
        return f"{self.heading}\n{self.text}" if self.heading else self.text


def nearest_index(name: str, model: str, dimensions: int) -> HnswIndex:
    # Shared rows only: a private vector in the index could change what a teammate's search finds.
    return HnswIndex(
        OpClass(Cast("vector", HalfVectorField(dimensions=dimensions)), "halfvec_ip_ops"),
        name=name,
        condition=Q(private_to=None, model=model),
        # With pgvector's 64, a search takes twice as long to find as much.
        ef_construction=200,
    )


class Embedding(Scoped):
    """Written once: updating a row would insert it into the HNSW index again."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="embeddings", db_index=False)
    model = models.CharField(max_length=100)
    # No fixed size, so that another model's vectors can stand beside these.
    vector = HalfVectorField()
    word_bits = models.BinaryField(default=b"", help_text="A vector for each word, at one bit a dimension.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "model"], name="one_embedding")]
        indexes = [
            nearest_index("embedding_nearest", E5_SMALL.name, E5_SMALL.dimensions),
            # A member's private vectors are scanned. Here they lie together, and in the table far apart.
            models.Index(
                fields=["private_to", "workspace"],
                name="embedding_private",
                condition=Q(private_to__isnull=False, model=E5_SMALL.name),
                include=["memory", "vector"],
            ),
        ]


class Calibration(models.Model):
    """What `memories.embeddings.cosine_scale` measured of a non-default model. Processes cache it for good."""

    model = models.CharField(max_length=100, unique=True)
    scale = models.FloatField()
    probe = ArrayField(models.FloatField(), help_text="Its vector for a known sentence.")


# A hash of each word together with its layer, by a function that a migration defines. To look a word up by the
# workspace and the word instead, the index has to go through the list of all the workspace's rows.
WORD_KEYS = models.Func(
    "workspace", "private_to", "words", function="word_keys", output_field=ArrayField(models.BigIntegerField())
)


class Wording(Scoped):
    """A memory's words, as `memories.text.words` gives them. Written once, like its embedding."""

    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="wording")
    words = ArrayField(models.TextField())
    speaker = ArrayField(models.TextField(), default=list)
    names = ArrayField(models.TextField(), default=list)
    asks = models.BooleanField(default=False, help_text="It holds a question, which the next memory may answer.")
    periods = models.JSONField(default=list, help_text="The times that it names, as pairs of Unix times.")

    class Meta:
        # Without `fastupdate`, since every look-up of a word would read the whole list of pending entries.
        indexes = [
            GinIndex(fields=["workspace", "words"], name="wording_by_word", fastupdate=False),
            GinIndex(WORD_KEYS, name="wording_in_layer", fastupdate=False),
        ]


class Strength(models.Model):
    """Kept apart from the memory, because it changes often."""

    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="strength")
    workspace = models.ForeignKey("accounts.Workspace", models.CASCADE, related_name="+")
    value = models.FloatField(default=0.5)
    evidence_count = models.PositiveIntegerField(default=1, help_text="How many independent sources say this.")

    def __str__(self) -> str:
        return f"{self.value:.2f}"


class Change(models.TextChoices):
    FADED = "faded"
    UPDATED = "updated"
    SHARED = "shared"


class Revision(models.Model):
    """Records which token last faded, updated or shared a memory, so that the change can be retracted."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="revisions", db_index=False)
    workspace = models.ForeignKey("accounts.Workspace", models.CASCADE, related_name="+")
    change = models.CharField(max_length=12, choices=Change)
    token = models.ForeignKey(Token, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "change"], name="one_revision")]


class EarlierText(models.Model):
    """What a memory said before another token or member than the text's writer updated it."""

    COPIED = ("workspace_id", "text", "updated_by", "occurred_at", "utc_offset")

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="earlier_texts")
    workspace = models.ForeignKey("accounts.Workspace", models.CASCADE, related_name="+")
    text = models.TextField()
    updated_by = models.CharField(max_length=150, blank=True)
    occurred_at = models.DateTimeField()
    utc_offset = models.DurationField()
    written_with = models.ForeignKey(Token, models.SET_NULL, null=True, blank=True, related_name="+")
    written_at = models.DateTimeField()
    # The token that replaced it, and when.
    token = models.ForeignKey(Token, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    @property
    def writer(self) -> str:
        return str(self.updated_by or self.memory.persona or self.memory.author or "")


class EdgeType(models.TextChoices):
    TOPICAL = "topical"
    TEMPORAL = "temporal"
    EPISODIC = "episodic"
    CAUSAL = "causal"
    CORROBORATES = "corroborates"
    REFINES = "refines"
    SUPERSEDES = "supersedes"
    CONTRADICTS = "contradicts"
    # From a memory that Brain wrote to one of its sources.
    SUMS_UP = "sums_up"


# Brain finds these, and finds them again when a memory changes. People and agents make the others on purpose.
FOUND = (EdgeType.TOPICAL, EdgeType.TEMPORAL, EdgeType.EPISODIC, EdgeType.CAUSAL, EdgeType.CORROBORATES)
AUTHORED = (EdgeType.REFINES, EdgeType.SUPERSEDES, EdgeType.CONTRADICTS)
AUTHORED_CHOICES = [(kind.value, kind.label) for kind in AUTHORED]


class EdgeQuerySet(ScopedQuerySet["Edge"]):
    def touching(self, memory_ids: Collection[UUID]) -> Self:
        return self.filter(Q(source__in=memory_ids) | Q(target__in=memory_ids))

    def standing(self) -> Self:
        """An authored edge is kept while one of its ends is faded, but says nothing until that is restored."""
        return self.filter(source__status__in=BELIEVED_STATUSES, target__status__in=BELIEVED_STATUSES)


class Edge(Scoped):
    """Joins two memories. It is private when either of them is.

    A causal edge runs from cause to effect. Where direction means nothing, the source is the one written later.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    source = models.ForeignKey(Memory, models.CASCADE, related_name="edges_out", db_index=False)
    target = models.ForeignKey(Memory, models.CASCADE, related_name="edges_in")
    type = models.CharField(max_length=12, choices=EdgeType)
    weight = models.FloatField(default=1, validators=FRACTION)
    reason = models.CharField(max_length=1000, blank=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Who made it."
    )
    original_author = models.CharField(
        max_length=150, blank=True, default="", help_text="Its author in an export, where `author` only imported it."
    )
    token = models.ForeignKey(Token, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    objects = EdgeQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "target", "type"], name="one_edge")]


class Priority(models.IntegerChoices):
    """Why a memory is queued. The lowest is read first."""

    WRITE = 0
    REBUILD = 1
    # An older local extractor read it. Nobody asked for this work, so it never goes to a language model.
    UPGRADE = 2


class Pending(Scoped):
    """Background work that remains for a memory. Tasks only drain these rows, so a lost task loses nothing."""

    memory = models.OneToOneField(Memory, models.CASCADE, related_name="pending")
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.WRITE)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now, help_text="Pushed ahead while a worker has it.")
    holder = models.IntegerField(null=True, blank=True, help_text="The database process of the worker that has it.")
    failed = models.BooleanField(default=False)
    error = models.CharField(max_length=300, blank=True)

    class Meta:
        verbose_name = "queued memory"
        verbose_name_plural = "queued memories"
        indexes = [
            models.Index(fields=["workspace", "priority", "due_at"], name="pending_due", condition=Q(failed=False)),
            models.Index(fields=["due_at"], name="pending_watched", condition=Q(holder__isnull=False) | Q(failed=True)),
        ]
