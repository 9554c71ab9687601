"""Imports. Uploaded files wait in the database, so that any worker on any machine can read them, or take over."""

import uuid

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Membership, Token
from accounts.visibility import Layer, Scoped
from memories.sources.models import Document, Passage, Source


class DateOrder(models.TextChoices):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class SameName(models.TextChoices):
    """What to do with an upload that has the name of a stored document."""

    ASK = "ask"
    REPLACE = "replace"
    KEEP_BOTH = "keep-both"


class ImportStage(models.TextChoices):
    ASKING = "asking"
    READING = "reading"
    EXTRACTING = "extracting"
    DONE = "done"


class FileState(models.TextChoices):
    WAITING = "waiting"
    READ = "read"
    FAILED = "failed"
    LEFT_OUT = "left-out"
    REMOVED = "removed"


class Import(Scoped):
    """Files that were imported together. It is private to its importer, whatever the scope of its memories."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    token = models.ForeignKey(Token, models.SET_NULL, null=True, blank=True, related_name="+")
    source = models.ForeignKey(Source, models.CASCADE, null=True, blank=True, related_name="imports")
    private = models.BooleanField(default=False, help_text="Whether its memories are private.")
    project = models.CharField(max_length=100, blank=True)
    date_order = models.CharField(max_length=12, choices=DateOrder, blank=True)
    encoding = models.CharField(max_length=40, blank=True)
    shared = models.BooleanField(default=False, help_text="Whether chats with an assistant are shared too.")
    force = models.BooleanField(default=False, help_text="It reads every file again, even an older edition.")
    same_name = models.CharField(max_length=10, choices=SameName, blank=True)
    dry_run = models.BooleanField(default=False, help_text="It only counts what would happen.")
    memories = models.ManyToManyField("memories.Memory", related_name="imports", blank=True)

    unchanged_files = models.PositiveIntegerField(default=0, help_text="Those of a folder, which have no rows.")
    unchanged_memories = models.BigIntegerField(default=0)
    undone_at = models.DateTimeField(null=True, blank=True)

    attempts = models.PositiveSmallIntegerField(default=0, help_text="Turns begun since one last got further.")
    due_at = models.DateTimeField(null=True, default=timezone.now, help_text="Empty once it is read.")
    expires_at = models.DateTimeField(null=True, blank=True, help_text="While it waits for files or an answer.")
    created_at = models.DateTimeField(default=timezone.now)

    # Its memories that wait for extraction, and those that were given up on. `list_imports` counts them.
    pending: int
    failed: int

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(fields=["due_at"], name="import_due", condition=Q(due_at__isnull=False)),
            models.Index(fields=["expires_at"], name="import_expires", condition=Q(expires_at__isnull=False)),
        ]

    @property
    def stage(self) -> ImportStage:
        if self.due_at:
            return ImportStage.READING
        if self.expires_at:
            return ImportStage.ASKING if self.same_name == SameName.ASK else ImportStage.READING
        return ImportStage.EXTRACTING if self.pending else ImportStage.DONE

    @property
    def target_layer(self) -> Layer:
        return self.layer if self.private else self.layer.shared

    @property
    def is_preview(self) -> bool:
        return self.dry_run or self.same_name == SameName.ASK

    @property
    def files_read(self) -> int:
        return sum(file.state != FileState.WAITING for file in self.files.all())

    @property
    def files_failed(self) -> int:
        return sum(file.state == FileState.FAILED for file in self.files.all())

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files.all())

    @property
    def known(self) -> int:
        return self.unchanged_memories + sum(file.known for file in self.files.all())

    @property
    def superseded(self) -> int:
        return sum(file.superseded for file in self.files.all())

    @property
    def replaced(self) -> int:
        return sum(file.replaced for file in self.files.all())

    @property
    def retired(self) -> int:
        return self.superseded - self.replaced

    @property
    def updated(self) -> int:
        return sum(file.updated for file in self.files.all())

    @property
    def total(self) -> int:
        return self.added + self.known

    @property
    def extracted(self) -> int:
        return self.total - self.pending - self.failed


class ImportFile(models.Model):
    upload = models.ForeignKey(Import, models.CASCADE, related_name="files")
    name = models.TextField(help_text="Its path within the source.")
    size = models.BigIntegerField()
    digest = models.CharField(max_length=64, blank=True)
    modified_at = models.DateTimeField(null=True, blank=True)
    is_incidental = models.BooleanField(default=False, help_text="It only lay in a folder that was asked for.")
    is_gone = models.BooleanField(default=False, help_text="It is stored, but no longer in its folder.")
    is_awaited = models.BooleanField(default=False, help_text="Its bytes have yet to be sent.")
    state = models.CharField(max_length=10, choices=FileState, default=FileState.WAITING)
    position = models.BigIntegerField(default=0, help_text="How many of its entries have been dealt with.")
    members_read = models.PositiveIntegerField(default=0, help_text="How many of a zip's files have been dealt with.")
    member_start = models.BigIntegerField(default=0, help_text="The position at which the next of them starts.")
    added = models.BigIntegerField(default=0)
    known = models.BigIntegerField(default=0, help_text="Memories that were there already.")
    superseded = models.BigIntegerField(default=0, help_text="Memories that an edit took out of the file.")
    replaced = models.BigIntegerField(default=0, help_text="Those of them that have a new wording.")
    updated = models.BigIntegerField(default=0, help_text="Memories whose heading, date or status an edit changed.")
    notes = models.JSONField(default=list, blank=True, help_text="For the report, such as its encoding.")
    preview = models.JSONField(default=dict, blank=True, help_text="Some texts that would be `added` and `superseded`.")
    problems = models.JSONField(default=list, blank=True, help_text="The first few.")
    problem_count = models.BigIntegerField(default=0)

    class Meta:
        ordering = ["id"]

    @property
    def retired(self) -> int:
        return self.superseded - self.replaced

    @property
    def problems_not_shown(self) -> int:
        return self.problem_count - len(self.problems)


class ImportChunk(models.Model):
    """An encrypted stretch of an uploaded file, so that none has to fit in memory. Deleted once it is read."""

    file = models.ForeignKey(ImportFile, models.CASCADE, related_name="chunks", db_index=False)
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "number"], name="import_chunk_number")]


class UndoStep(models.Model):
    """What an import did to a memory, or else to a passage, or else to a document.

    An export has no documents. Its steps name a memory that it added, or hold another new row's model and id.
    """

    upload = models.ForeignKey(Import, models.CASCADE, related_name="steps")
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")
    passage = models.ForeignKey(Passage, models.CASCADE, null=True, related_name="+")
    memory = models.ForeignKey("memories.Memory", models.CASCADE, null=True, related_name="+")
    before = models.JSONField(null=True, encoder=DjangoJSONEncoder, help_text="Old values. Empty for a new row.")


class ExportedState(models.Model):
    """What the newest imported export said of a memory. A newer one changes only what it says differently."""

    memory = models.OneToOneField("memories.Memory", models.CASCADE, primary_key=True, related_name="exported_state")
    origin = models.UUIDField(null=True, db_index=True, help_text="The workspace that was exported.")
    exported_at = models.DateTimeField()
    status = models.CharField(max_length=12)
    scope = models.CharField(max_length=12)
