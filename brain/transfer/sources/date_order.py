"""Whether 04/07/2019 is in July or in April. Any date in the file, or else in its source, may show it."""

import time
from collections.abc import Iterable
from contextlib import suppress

from accounts.errors import InvalidError
from brain.transfer.importers import dates, zips
from brain.transfer.importers.charsets import open_text
from brain.transfer.importers.conversion import convert, converter_of
from brain.transfer.importers.files import File
from brain.transfer.importers.options import Run
from brain.transfer.importers.readers import SUFFIXES, is_binary
from memories.sources.models import Source

_CHARACTERS_SEARCHED = 2_000_000
# How long Word, PDF and Excel files are converted for their dates alone. It must fit into a worker's task.
_SEARCH_SECONDS = 60


def shown_by(file: File, *, convert_until: float = 0) -> set[str]:
    # An unreadable file is reported when it is imported itself.
    with suppress(InvalidError, *zips.DAMAGE):
        if file.path.suffix.lower() == ".zip":
            with file.open() as stream:
                members = zips.members(zips.open_zip(stream), file, SUFFIXES)[0]
                return set[str]().union(*map(shown_by, members)) or _first_converted(members, convert_until)
        if not is_binary(file):
            with open_text(file) as text:
                return dates.orders_in(text.read(_CHARACTERS_SEARCHED))
        if time.monotonic() < convert_until:
            return dates.orders_in(convert(file, converter_of(file)).text)
    return set()


def _first_converted(files: Iterable[File], until: float) -> set[str]:
    return next(filter(None, (shown_by(file, convert_until=until) for file in files if is_binary(file))), set())


def learn(run: Run, orders: Iterable[str], *, afresh: bool = False) -> None:
    """Keeps the orders with the source. `afresh` forgets its old ones."""
    source, before = run.source, run.source.date_orders
    source.date_orders = sorted({*orders, *(() if afresh else before)})
    if source.date_orders != before and not run.upload.is_preview:
        Source.objects.filter(id=source.id).update(date_orders=source.date_orders)


def settled(file: File, run: Run) -> str:
    """Converting is slow, so this is asked only when a date can be read two ways."""
    until = time.monotonic() + _SEARCH_SECONDS
    own = shown_by(file, convert_until=until)
    if not (own or run.source.date_orders or run.has_sought_dates):
        run.has_sought_dates = True
        learn(run, _first_converted((each for each in run.files.values() if each.path != file.path), until))
    orders = own or set(run.source.date_orders)
    return orders.pop() if len(orders) == 1 else ""
