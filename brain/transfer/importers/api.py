from dataclasses import fields
from typing import Any
from uuid import UUID

from django.core.exceptions import TooManyFilesSent
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import parsers, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.input import TimeField
from accounts.api.views import ActorView
from brain.transfer.importers import uploads
from brain.transfer.importers.batches import COUNTS
from brain.transfer.importers.files import printable
from brain.transfer.importers.options import Options
from brain.transfer.sources.listing import ListedFile, SourceListing
from brain.transfer.sources.services import own_folders
from brain.transfer.sources.undo import undo_import
from memories.imports.models import DateOrder, Import, ImportFile, ImportStage, SameName
from memories.serializers import Label
from memories.sources.models import SourceKind


@extend_schema_field(OpenApiTypes.BINARY)
class _Upload(serializers.FileField):
    """The schema would call a file a URL."""


class _Files(serializers.Serializer[None]):
    files = serializers.ListField(child=_Upload(allow_empty_file=True), help_text="Repeat the part for each file.")


class _OptionsInput(serializers.Serializer[None]):
    private = serializers.BooleanField(default=False, help_text="Keep the memories to oneself.")
    shared = serializers.BooleanField(default=False, help_text="Share chats with an assistant too.")
    project = serializers.CharField(required=False, allow_blank=True)
    date_order = serializers.ChoiceField(
        DateOrder.values, required=False, allow_blank=True, help_text="How to read 01/02/2026."
    )
    encoding = serializers.CharField(required=False, allow_blank=True, help_text="Of the text files, such as cp1250.")
    force = serializers.BooleanField(default=False, help_text="Read every file again, even an older edition.")
    dry_run = serializers.BooleanField(default=False, help_text="Count what would happen, and change no memory.")


class ImportInput(_Files, _OptionsInput):
    paths = serializers.ListField(child=serializers.CharField(), default=list, help_text="Each file's, in a folder.")
    source = serializers.CharField(default="", allow_blank=True, help_text="The name of the source to import into.")  # type: ignore[assignment]
    same_name = serializers.ChoiceField(
        [SameName.REPLACE.value, SameName.KEEP_BOTH.value],
        required=False,
        help_text="By default, a file replaces one's own upload of that name, and is kept beside somebody else's.",
    )


class _PathField(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=4096, trim_whitespace=False, **options)

    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(data)
        if {"", ".", ".."} & set(text.split("/")) or text != printable(text):
            raise serializers.ValidationError("Give a path within the folder, such as docs/prices.md.")
        return text


class ListedFileInput(serializers.Serializer[None]):
    path = _PathField()
    size = serializers.IntegerField(min_value=0, max_value=2**62)
    digest = serializers.RegexField("^[0-9a-f]{64}$", help_text="The SHA-256 of its bytes.")
    modified_at = TimeField()
    is_incidental = serializers.BooleanField(default=False, help_text="It only lay in a folder that was asked for.")


class _ListedFiles(serializers.ListSerializer[None]):
    def to_internal_value(self, data: Any) -> list[Any]:
        """Names the first bad file only. A complaint of each would cost far more than the request."""
        if not isinstance(data, list):
            return super().to_internal_value(data)
        files = []
        for number, each in enumerate(data):
            try:
                files.append(self.run_child_validation(each))
            except serializers.ValidationError as error:
                raise serializers.ValidationError({str(number): error.detail}) from error
        return files


class ListingInput(_OptionsInput):
    kind = serializers.ChoiceField([kind for kind in SourceKind.values if kind != SourceKind.UPLOADS])
    folder = serializers.RegexField(r"^[^/]*/", max_length=4096, help_text="Its absolute path, after HOST: if remote.")
    marks = serializers.ListField(
        child=serializers.CharField(max_length=64, allow_blank=True),
        default=list,
        max_length=100,
        help_text="For a plain folder and each above it, a value that it keeps when it is moved.",
    )
    name = serializers.CharField(default="", allow_blank=True, help_text="For its source.")
    remote = serializers.RegexField(r"^[\w.-]+/[\w.~%/-]+$", default="", allow_blank=True, max_length=1000)
    first_commit = serializers.CharField(default="", allow_blank=True, max_length=64)
    edition = TimeField(default=None, allow_null=True, help_text="When the latest commit was made.")
    files = _ListedFiles(child=ListedFileInput())
    whole = serializers.ListField(
        child=_PathField(allow_blank=True), default=list, help_text='The folders listed whole. "" is the top one.'
    )
    unread = serializers.ListField(
        child=_PathField(allow_blank=True), default=list, help_text="What could not be listed, and is not gone."
    )
    vanished = serializers.ListField(
        child=serializers.CharField(max_length=4096, trim_whitespace=False),
        default=list,
        max_length=10_000,
        help_text="Those of `GET imports/listings/` that are gone from this machine.",
    )


class FoldersSerializer(serializers.Serializer[Any]):
    folders = serializers.ListField(child=serializers.CharField())


class AwaitedSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="The import's.")
    awaited = serializers.DictField(child=serializers.IntegerField(), help_text="The paths to send, with their ids.")


class AwaitedCount(serializers.Serializer[Any]):
    awaited = serializers.IntegerField(help_text="How many files are still to be sent.")


class AwaitedInput(_Files):
    ids = serializers.ListField(child=serializers.IntegerField(min_value=0, max_value=2**62), help_text="Each file's.")


class ImportFileSerializer(serializers.ModelSerializer[ImportFile]):
    problems = serializers.ListField(child=serializers.CharField(), help_text="The first few.")
    notes = serializers.ListField(child=serializers.CharField(), help_text="Such as its encoding, or a rename.")

    class Meta:
        model = ImportFile
        fields = ["name", "size", "state", *COUNTS, "notes", "problems", "problem_count"]


class ImportSerializer(serializers.ModelSerializer[Import]):
    stage = serializers.ChoiceField(ImportStage.values)
    source_name = serializers.CharField(source="source.name", allow_null=True)
    project = Label()
    date_order = Label()
    added = serializers.IntegerField(help_text="New memories so far.")
    known = serializers.IntegerField(help_text="Memories that were there already.")
    superseded = serializers.IntegerField(help_text="Memories that an edit took out of their file.")
    replaced = serializers.IntegerField(help_text="Those of them that have a new wording.")
    updated = serializers.IntegerField(help_text="Memories whose heading, date or status an edit changed.")
    pending = serializers.IntegerField(help_text="Its memories that still wait for extraction.")
    failed = serializers.IntegerField(help_text="Those whose extraction was given up on.")
    files = ImportFileSerializer(many=True)

    class Meta:
        model = Import
        fields = [
            *("id", "stage", "source", "source_name", "private", "project", "date_order", "dry_run", *COUNTS),
            *("pending", "failed", "files", "unchanged_files", "created_at", "undone_at"),
        ]


class _UploadView(ActorView):
    parser_classes = [parsers.MultiPartParser]

    def body(self, serializer: type[serializers.Serializer[Any]]) -> dict[str, Any]:
        try:
            return super().body(serializer)
        except TooManyFilesSent as error:
            raise uploads.too_many_files() from error


class ImportList(_UploadView):
    @extend_schema(responses=ImportSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List one's own imports, newest first."""
        return self.page(uploads.list_imports(actor=self.actor), ImportSerializer)

    @extend_schema(request=ImportInput, responses={202: ImportSerializer})
    def post(self, request: Request) -> Response:
        """Upload files. They are read in the background: follow the import until its stage is `done`."""
        asked = self.body(ImportInput)
        given = {name: asked.pop(name) for name in ("files", "paths", "source")}
        upload = uploads.start_import(actor=self.actor, options=Options(**asked), **given)
        return Response(ImportSerializer(upload).data, status.HTTP_202_ACCEPTED)


class ImportListing(ActorView):
    @extend_schema(responses=FoldersSerializer)
    def get(self, request: Request) -> Response:
        """List where the plain folders that one has imported lay."""
        self.actor.require_write()
        return Response({"folders": own_folders(actor=self.actor)})

    @extend_schema(request=ListingInput, responses={202: AwaitedSerializer})
    def post(self, request: Request) -> Response:
        """Say what a folder holds, as `brain import` does. The answer names the files that Brain needs."""
        # First, since a long listing takes seconds to check.
        self.actor.require_write()
        asked = self.body(ListingInput)
        options = Options(**{each.name: asked.pop(each.name) for each in fields(Options) if each.name in asked})
        files = {file["path"]: ListedFile(**file) for file in asked.pop("files")}
        listing = SourceListing(files=list(files.values()), **asked)
        upload, awaited = uploads.start_listing(actor=self.actor, listing=listing, options=options)
        return Response({"id": upload.id, "awaited": awaited}, status.HTTP_202_ACCEPTED)


class ImportFiles(_UploadView):
    @extend_schema(request=AwaitedInput, responses=AwaitedCount)
    def post(self, request: Request, import_id: UUID) -> Response:
        """Send files that a listing's import waits for. After the last, it is read."""
        return Response({"awaited": uploads.receive(actor=self.actor, import_id=import_id, **self.body(AwaitedInput))})


class ImportDetail(ActorView):
    @extend_schema(responses=ImportSerializer)
    def get(self, request: Request, import_id: UUID) -> Response:
        """See how far an import has got, and what could not be read."""
        return Response(ImportSerializer(uploads.get_import(actor=self.actor, import_id=import_id)).data)


class ImportUndo(ActorView):
    @extend_schema(request=None, responses=ImportSerializer)
    def post(self, request: Request, import_id: UUID) -> Response:
        """Delete what an import added, and bring back what it replaced, retired or changed."""
        undo_import(actor=self.actor, import_id=import_id)
        return Response(ImportSerializer(uploads.get_import(actor=self.actor, import_id=import_id)).data)


urlpatterns = [
    path("imports/", ImportList.as_view()),
    path("imports/listings/", ImportListing.as_view()),
    path("imports/<uuid:import_id>/", ImportDetail.as_view()),
    path("imports/<uuid:import_id>/files/", ImportFiles.as_view()),
    path("imports/<uuid:import_id>/undo/", ImportUndo.as_view()),
]
