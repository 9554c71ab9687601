"""An import's options, and what is at hand while it is read."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import NoReturn
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, OuterRef, Q

from accounts.actor import Actor
from accounts.common.validation import validate
from accounts.errors import InvalidError
from brain.transfer.importers.charsets import check_encoding
from brain.transfer.importers.files import File
from brain.transfer.sources.adoption import Orphans
from memories.imports.models import Import, ImportFile
from memories.models import EdgeType, Memory
from memories.sources.models import Document, Source, SourceKind

# Increase this when a reader's output for the same file changes. Each file is then read again at its next import.
READERS_VERSION = 2


@dataclass(frozen=True, kw_only=True)
class Options:
    """`Import` says what each means."""

    private: bool = False
    shared: bool = False
    project: str = ""
    date_order: str = ""
    encoding: str = ""
    same_name: str = ""
    force: bool = False
    dry_run: bool = False

    def __post_init__(self) -> None:
        validate(Import(**vars(self)))
        if self.encoding:
            check_encoding(self.encoding)
        if self.private and self.shared:
            raise InvalidError("An import is private or shared, not both.", field="shared")


def read_with(upload: Import, source: Source) -> list[object]:
    """Everything besides a file's bytes and path that affects its memories. If it changes, the file is read again."""
    options = [upload.project, upload.date_order, upload.encoding, upload.shared]
    return [READERS_VERSION, settings.PASSAGE_CHARACTERS, source.name, *options]


def _not_at_hand() -> NoReturn:
    raise FileNotFoundError


@dataclass
class Run:
    actor: Actor
    upload: Import
    # Unsaved in the dry run of a new source.
    source: Source
    # Those whose bytes are at hand.
    files: dict[PurePosixPath, File]
    # The passages that a preview has already counted as moved to another file.
    moved: set[int] = field(default_factory=set)
    # The documents of the files that a zip no longer holds.
    gone_members: set[UUID] = field(default_factory=set)
    # Whether its Word, PDF and Excel files have been searched for the order of day and month.
    has_sought_dates: bool = False

    @classmethod
    def of(cls, upload: Import, files: Iterable[File]) -> "Run":
        layer = upload.target_layer
        source = Source.objects.filter(imports=upload).first() or Source(kind=SourceKind.FOLDER, **layer.columns)
        by_path = {file.path: replace(file, encoding=upload.encoding) for file in files}
        return cls(Actor(upload.membership, upload.token), upload, source, by_path)

    def file(self, row: ImportFile) -> File:
        modified_at = row.modified_at or self.upload.created_at
        return replace(self.files[PurePosixPath(row.name)], modified_at=modified_at, is_incidental=row.is_incidental)

    @cached_property
    def names(self) -> set[str]:
        return {str(path) for path in self.files}

    @cached_property
    def all_files(self) -> dict[PurePosixPath, File]:
        """With the stored ones that were not sent again. They cannot be opened, but show what kind of export it is."""
        stored = Document.objects.seen_from(self.upload.layer).filter(source=self.source.id, removed_at=None)
        paths = map(PurePosixPath, set(stored.values_list("file", flat=True)) - set(self.gone))
        return {path: File(path, 0, self.upload.created_at, _not_at_hand) for path in paths} | self.files

    @cached_property
    def gone(self) -> list[str]:
        return list(self.upload.files.filter(is_gone=True).values_list("name", flat=True))

    @property
    def is_gone(self) -> Q:
        """Matches the passages of what this import removes. They may turn up again under another name."""
        return Q(document__file__in=self.gone) | Q(document__in=self.gone_members)

    @cached_property
    def taken_back(self) -> list[str]:
        """The latest wordings of the source's passages that were taken back, but for rows that have a key."""
        found = Memory.objects.filter(passage__document__source=self.source.id, passage__is_private=False)
        shared = found.filter(private_to=None, passage=OuterRef("passage"))
        found = found.filter(~Exists(shared), private_to__isnull=False, passage__row=None)
        return list(found.exclude(edges_in__type=EdgeType.SUPERSEDES).values_list("text", flat=True))

    @cached_property
    def orphans(self) -> Orphans:
        return Orphans(self.source.layer)
