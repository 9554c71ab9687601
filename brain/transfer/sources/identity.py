"""Which stored source a listing belongs to. Call these under the workspace's lock."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import PurePosixPath

from django.db.models import TextField, Value
from django.db.models.functions import Concat

from accounts.errors import InvalidError
from accounts.visibility import Layer
from brain.transfer.sources.listing import SourceListing, is_within
from memories.imports.models import Import, UndoStep
from memories.sources.models import Document, Source, SourceKind

UPLOADS = "Uploads"
_PLAIN = (SourceKind.FOLDER, SourceKind.FILES)


def uploads_source(layer: Layer, *, name: str = "", project: str = "") -> Source:
    """The source for uploads. Each project has its own, so that its README does not replace another project's."""
    wanted = name or (f"{UPLOADS} ({project})" if project else UPLOADS)
    defaults = {"kind": SourceKind.UPLOADS, "is_named": bool(name)}
    return Source.objects.get_or_create(name=wanted, **layer.columns, defaults=defaults)[0]


def _is_same_repository(source: Source, listing: SourceListing) -> bool:
    in_place = source.folder == listing.folder
    has_same_start = bool(listing.first_commit) and source.first_commit == listing.first_commit
    if source.remote and listing.remote:
        # Forks and copies of a template share a first commit, so a different remote is accepted only in the same
        # folder.
        return source.remote.lower() == listing.remote.lower() or (in_place and has_same_start)
    return has_same_start or (in_place and not (source.first_commit and listing.first_commit))


def _holds(source: Source, listing: SourceListing) -> bool:
    if listing.kind == SourceKind.REPOSITORY:
        return source.kind == SourceKind.REPOSITORY and _is_same_repository(source, listing)
    if source.kind == SourceKind.FOLDER:
        return is_within(listing.folder, source.folder)
    return source.kind == SourceKind.FILES and source.folder == listing.folder


def _same_files(layer: Layer, sources: Sequence[Source], listing: SourceListing) -> Source | None:
    """Recognises a known source in a new folder by its files. One that now lies within the folder is only relocated."""
    listed, paths = {file.path: file.digest for file in listing.files}, defaultdict(list)
    for file in listing.files:
        paths[file.digest].append(f"/{file.path}")
    plain = [source for source in sources if source.kind in _PLAIN and not source.is_named]
    documents = Document.objects.in_layer(layer).filter(source__in=plain, removed_at=None)
    sharing = documents.filter(digests__overlap=list(listed.values())).values("source")
    stored: dict[object, dict[str, list[str]]] = defaultdict(dict)
    for source_id, path, digests in documents.filter(source__in=sharing).values_list("source", "file", "digests"):
        stored[source_id][path] = digests
    for source in plain:
        if files := stored.get(source.id):
            found = ((f"/{path}", now) for path, digests in files.items() if digests for now in paths[digests[0]])
            # For each folder, how many of the source's files lie there unchanged.
            homes = Counter(now.removesuffix(path) for path, now in found if now.endswith(path))
            # While the old folder may be there, an edited copy may be another project from the same template.
            is_gone = source.folder in listing.vanished
            if is_gone and homes and not homes[""]:
                [(home, unchanged)] = homes.most_common(1)
                source.folder = listing.folder + home if 2 * unchanged >= len(files) else source.folder
            elif homes[""] >= (len(files) / 2 if is_gone else len(files)):
                source.folder = listing.folder
                return source
            elif all(digest in files.get(path, ()) for path, digest in listed.items()):
                # A copy may be partial or old, so a file that it lacks is not treated as deleted.
                listing.whole, listing.is_copy = [], True
                return source
    return None


def _names(listing: SourceListing) -> Iterator[str]:
    parts = PurePosixPath(listing.remote or listing.folder).parts[1:] or ("files",)
    yield from ("/".join(parts[-length:])[-190:] for length in (1, 2, 3))
    yield from (f"{parts[-1][-190:]} ({number})" for number in count(2))


def _take_in(source: Source, others: Sequence[Source], listing: SourceListing) -> None:
    """Folders that were imported on their own become part of the folder or repository that they lie in."""
    folders = {str(folder) for file in listing.files for folder in PurePosixPath(file.path).parents}
    for other in others:
        if other != source and other.kind in _PLAIN and not other.is_named and is_within(other.folder, listing.folder):
            inner = PurePosixPath(other.folder).relative_to(listing.folder)
            if str(inner) in folders:
                prefix = Value(_prefix(other.folder, source.folder), TextField())
                other.documents.update(source=source, path=Concat(prefix, "path"), file=Concat(prefix, "file"))
                # Undo steps hold the old paths, so they no longer apply.
                UndoStep.objects.filter(upload__source=other).delete()
                Import.objects.filter(source=other).update(source=source)
                other.delete()


def _prefix(folder: str, top: str) -> str:
    inner = PurePosixPath(folder).relative_to(top)
    return f"{inner}/" if inner.parts else ""


def find_source(layer: Layer, listing: SourceListing) -> tuple[Source, str]:
    """Finds or creates the listing's source.

    Also returns the prefix that makes a listed path relative to the source.
    """
    sources = list(Source.objects.in_layer(layer))
    places = listing.places
    for each in sources:
        each.folder = places.get(each.mark, each.folder)
    holders = [each for each in sources if _holds(each, listing)]
    holders.sort(key=lambda each: (-len(each.folder), each.mark not in places))
    if listing.name:
        unnamed = (each for each in holders if not each.is_named and each.folder == listing.folder)
        source = next((each for each in sources if each.name == listing.name), None) or next(unnamed, None)
        if source and source.name == listing.name and not source.is_named and source not in holders:
            raise InvalidError(f"Another source is called {listing.name}: choose another name.", field="source")
    else:
        source = holders[0] if holders else _same_files(layer, sources, listing) if listing.kind in _PLAIN else None
    if source is None:
        source = Source(kind=listing.kind, folder=listing.folder, **layer.columns)
    is_inside = source.kind == SourceKind.FOLDER and is_within(listing.folder, source.folder)
    if not is_inside and not listing.is_copy:
        source.kind = source.kind if listing.kind == SourceKind.FILES else listing.kind
        source.folder, source.remote = listing.folder, listing.remote or source.remote
        source.first_commit = listing.first_commit or source.first_commit
    if not listing.is_copy:
        source.mark = next((mark for mark, path in places.items() if path == source.folder), "")
    is_new = not source.name
    source.name, source.is_named = listing.name or source.name or str(source.id), source.is_named or bool(listing.name)
    source.save()
    if listing.whole:
        _take_in(source, sources, listing)
    if is_new and not listing.name:
        taken = {UPLOADS, *Source.objects.in_layer(layer).values_list("name", flat=True)}
        source.name = next(name for name in _names(listing) if name not in taken)
        source.save()
    return source, _prefix(listing.folder, source.folder) if is_inside else ""
