"""source ─ document ─ passage ─ memory"""

import uuid
from urllib.parse import quote

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from accounts.visibility import Scoped


class SourceKind(models.TextChoices):
    REPOSITORY = "repository"
    FOLDER = "folder"
    # Some files of a folder. The folders below it are not part of it.
    FILES = "files"
    UPLOADS = "uploads"


class Source(Scoped):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=200)
    is_named = models.BooleanField(default=False, help_text="Whether a user chose its name.")
    kind = models.CharField(max_length=12, choices=SourceKind)
    folder = models.TextField(blank=True, help_text="Where it was last imported from. It is never shown.")
    mark = models.CharField(max_length=64, blank=True, help_text="What a plain folder keeps when it is moved.")
    remote = models.TextField(blank=True, help_text="A repository's host and path, such as github.com/acme/shop.")
    first_commit = models.CharField(max_length=64, blank=True)
    edition = models.DateTimeField(null=True, blank=True, help_text="How new the newest imported clone was.")
    date_orders = ArrayField(models.TextField(), default=list, blank=True, help_text="Those that its dates show.")
    problems = models.JSONField(default=dict, blank=True, help_text="For each file that failed, the first few.")
    imported_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "name", "private_to"], name="source_name", nulls_distinct=False
            )
        ]

    def __str__(self) -> str:
        return f"source {self.id}"

    @property
    def url(self) -> str:
        return f"https://{self.remote}" if self.remote else ""


class Document(Scoped):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    source = models.ForeignKey(Source, models.CASCADE, related_name="documents")
    path = models.TextField(help_text="Within its source. It starts with `file`, which may hold several documents.")
    title = models.CharField(max_length=300, blank=True)
    date = models.DateTimeField(null=True, blank=True, help_text="What it states.")
    own_url = models.TextField(blank=True)
    episode = models.CharField(max_length=300)
    record = models.JSONField(null=True, blank=True, help_text="See brain.transfer.sources.records.")
    is_log = models.BooleanField(default=False, help_text="A passage that is missing from a log has not ended.")
    size = models.PositiveIntegerField(default=0, help_text="How many passages it had when it was last read.")

    file = models.TextField()
    digests = ArrayField(models.TextField(), default=list, help_text="Of its file's editions, the latest first.")
    read_with = models.JSONField(null=True, blank=True, help_text="The options. Empty if it has to be read again.")
    modified_at = models.DateTimeField(default=timezone.now)
    removed_at = models.DateTimeField(null=True, blank=True)
    imported_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["path", "id"]

    def __str__(self) -> str:
        return f"document {self.id}"

    @property
    def digest(self) -> str:
        return self.digests[0] if self.digests else ""

    @property
    def name(self) -> str:
        return self.title or self.path.rpartition("/")[2]

    @property
    def label(self) -> str:
        """What its memories give as their `source`."""
        is_plain_upload = self.source.kind == SourceKind.UPLOADS and not self.source.is_named
        return self.path if is_plain_upload else f"{self.source.name}/{self.path}"

    @property
    def url(self) -> str:
        if self.own_url or self.removed_at or not self.source.remote:
            return self.own_url
        # GitHub, GitLab and Bitbucket all take HEAD for the default branch.
        view = "src" if self.source.remote.startswith("bitbucket.org/") else "blob"
        return "" if self.file.endswith(".gitlog") else f"{self.source.url}/{view}/HEAD/{quote(self.file)}"


class Passage(models.Model):
    """A paragraph, row or message. Its memories are the imported one and its corrections.

    It outlives them, so that a deleted memory does not come back with the next import.
    """

    document = models.ForeignKey(Document, models.CASCADE, related_name="passages", db_index=False)
    fingerprint = models.UUIDField(help_text="A hash of its text and its row's key.")
    row = models.UUIDField(null=True, blank=True, help_text="A hash of its row's key, if it has one.")
    attributes = models.UUIDField(null=True, blank=True, help_text="A hash of its heading, date and the like.")
    position = models.PositiveIntegerField(default=0)
    is_present = models.BooleanField(default=True)
    is_private = models.BooleanField(default=False, help_text="Its file or import made it private, not a take-back.")
    ended_at = models.DateTimeField(
        null=True, blank=True, help_text="When it left its document, or that says it ended."
    )

    class Meta:
        indexes = [models.Index(fields=["fingerprint"], name="passage_fingerprint")]
        constraints = [models.UniqueConstraint(fields=["document", "fingerprint"], name="one_passage")]

    def __str__(self) -> str:
        return f"passage {self.id}"
