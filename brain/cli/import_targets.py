"""The Brain that `brain import` brings a folder to. The local one and a remote one give the same report."""

import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from urllib.parse import urlsplit

from accounts.errors import UnavailableError
from brain.cli.base import Json
from brain.cli.client import Caller
from brain.cli.import_report import show_file
from brain.product.services import set_product
from brain.transfer.importers.api import ImportFileSerializer, ImportSerializer
from brain.transfer.importers.files import File
from brain.transfer.importers.options import Options
from brain.transfer.importers.uploads import get_import
from brain.transfer.sources.listing import SourceListing, vanished
from brain.transfer.sources.local import import_listing
from memories.imports.models import ImportFile

# Of one request. A larger file goes alone.
_FILES_AT_ONCE, _BYTES_AT_ONCE = 100, 10_000_000
_PAUSE_SECONDS = 0.5


class LocalBrain:
    def __init__(self, caller: Caller) -> None:
        self.actor = caller.local_actor()

    def name_product(self, product: str) -> None:
        if (actor := self.actor()).workspace.product != product:
            set_product(actor=actor, product=product)

    def bring(self, listing: SourceListing, files: dict[str, File], options: Options) -> Json:
        def show(row: ImportFile, number: int, total: int) -> None:
            show_file(ImportFileSerializer(row).data, number, total)

        actor = self.actor()
        upload = import_listing(actor=actor, listing=listing, files=files, options=options, progress=show)
        return ImportSerializer(get_import(actor=actor, import_id=upload.id)).data


def _in_parcels(files: dict[int, File]) -> Iterator[dict[int, File]]:
    parcel: dict[int, File] = {}
    for row_id, file in files.items():
        if parcel and (
            len(parcel) == _FILES_AT_ONCE or file.size + sum(f.size for f in parcel.values()) > _BYTES_AT_ONCE
        ):
            yield parcel
            parcel = {}
        parcel[row_id] = file
    if parcel:
        yield parcel


class RemoteBrain:
    """It is sent the listing, and then only the files that it asks for."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller

    def name_product(self, product: str) -> None:
        if self.caller.request("GET", "workspace/")["product"] != product:
            self.caller.request("PATCH", "workspace/", {"product": product})

    def _send(self, route: str, parcel: dict[int, File]) -> None:
        with ExitStack() as stack:
            parts = [("files", ("file", stack.enter_context(file.open()))) for file in parcel.values()]
            self.caller.request("POST", f"{route}files/", files=parts, data={"ids": list(map(str, parcel))})

    def bring(self, listing: SourceListing, files: dict[str, File], options: Options) -> Json:
        # Two machines may each have a /home/ada/notes.
        is_same_machine = urlsplit(self.caller.url).hostname in {"localhost", "127.0.0.1", "::1"}
        host = "" if is_same_machine else f"{socket.gethostname()}:"
        gone = vanished(self.caller.request("GET", "imports/listings/")["folders"], host)
        body = asdict(listing) | asdict(options) | {"folder": host + listing.folder, "vanished": gone}
        del body["is_copy"], body["same_name"]
        started = self.caller.request("POST", "imports/listings/", body)
        route, shown = f"imports/{started['id']}/", 0
        for parcel in _in_parcels({row_id: files[path] for path, row_id in started["awaited"].items()}):
            try:
                self._send(route, parcel)
            except OSError as error:
                raise UnavailableError(
                    f"{error.filename} could not be sent ({error.strerror}): import again."
                ) from error
        while True:
            report = self.caller.request("GET", route)
            while shown < len(rows := report["files"]) and rows[shown]["state"] != "waiting":
                show_file(rows[shown], shown := shown + 1, len(rows))
            if report["stage"] != "reading":
                return report
            time.sleep(_PAUSE_SECONDS + len(rows) / 1000)
