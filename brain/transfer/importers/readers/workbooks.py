"""Excel and OpenDocument workbooks. Each sheet is a table, and a document of its own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from brain.transfer.importers import dates
from brain.transfer.importers.contents import Content, ForeignError, Note, Problem, ReaderContext
from brain.transfer.importers.conversion import convert
from brain.transfer.importers.files import File
from brain.transfer.importers.messages import path_within
from brain.transfer.importers.tables import table_rows
from brain.transfer.importers.texts import tidy

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_DEFAULT_NAME = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|Blad) ?\d*")


def _sheet(file: File, name: str, grid: list[list[str]], context: ReaderContext) -> Iterator[Content]:
    tidied = ([cell and tidy(cell).strip() for cell in cells] for cells in grid)
    found = [(f"{name}, row {number}", cells) for number, cells in enumerate(tidied, 1) if any(cells)]
    if not found:
        return
    start = table_rows.header_place([cells for _, cells in found[: 2 * table_rows.ROWS_ABOVE]])
    header, above, below = found[start][1], found[:start], found[start + 1 :]
    if not below or not table_rows.is_header(header):
        header, above, below = [""] * len(header), [], found
    says_nothing = _DEFAULT_NAME.fullmatch(name) or name.casefold() == file.path.stem.casefold()
    title = file.path.stem if says_nothing else f"{file.path.stem} > {name}"
    rows = [row for row in below if row[1] != header]
    yield from table_rows.document(path_within(file.path, name), title, header, lambda: rows, context)
    yield from table_rows.notes_on([cells for _, cells in above])


def read(file: File, context: ReaderContext) -> Iterator[Content]:
    book = convert(file, "workbook")
    context.orders_seen.update(dates.orders_in(book.text))
    yield from map(Note, book.notes)
    for name, grid in book.sheets.items():
        try:
            for each in _sheet(file, name, grid, context):
                yield replace(each, message=f"{name}: {each.message}") if isinstance(each, Note | Problem) else each
        except ForeignError as error:
            yield Note(f"{name}: {error}")
