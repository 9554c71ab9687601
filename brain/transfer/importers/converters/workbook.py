"""Excel and OpenDocument workbooks. A formula gives the value that was last saved.

Calamine gives the sheets, their hidden rows and their dates. Only anydoc applies number formats, such as 15% or 02134,
and knows the merged cells of every format.
"""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from zipfile import ZipFile

import anydoc
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from brain.transfer.importers.converters import PROTECTED, ConversionError, Converted

# anydoc takes about 3 KB of memory for each cell.
_FORMATTED_CELLS = 100_000
_HIDDEN = re.compile(rb'(<(?:\w+:)?(?:row|col) [^<>]*?)\bhidden="(?:1|true)"')

Grid = Sequence[Sequence[object]]


@dataclass
class _Shown:
    text: str
    # More than 1 where it is merged with the cells below.
    rows: int

    def __str__(self) -> str:
        return self.text


ShownGrid = list[list[_Shown]]


def _text(cell: object) -> str:
    # A spreadsheet shows 15 digits, so 0.1 + 0.2 is 0.3 and 7.0 is 7.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _unhidden(data: bytes) -> bytes:
    """anydoc skips the rows that a filter hides, and its grid would then not line up with calamine's."""
    if not data.startswith(b"PK"):
        return data
    with ZipFile(io.BytesIO(data)) as old, ZipFile(result := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, _HIDDEN.sub(rb"\1", old.read(name)) if "worksheets/" in name else old.read(name))
    return result.getvalue()


def _shown(slot: anydoc.CellSlot) -> _Shown:
    blocks, rows = (slot.cell.blocks, slot.cell.row_span) if slot.cell else ([], 1)
    return _Shown("".join(part.text or "" for block in blocks for part in block.content or ()), rows)


def _shown_grids(data: bytes, hidden: set[str]) -> list[ShownGrid]:
    with suppress(anydoc.ConvertError):
        tables, name = [], ""
        for block in anydoc.to_document(_unhidden(data)).blocks:
            tables += [block.table] if block.table and name not in hidden else []
            name = "".join(part.text or "" for part in block.content or ())
        return [[list(map(_shown, row)) for row in table.grid] for table in tables]
    return []


def _filled(grid: Grid) -> list[list[tuple[int, int]]]:
    """The places of the cells that hold something, row by row. Calamine gives an error such as #N/A as nothing."""
    rows = (
        [(y, x) for x, cell in enumerate(row) if not re.fullmatch(r"\s*|#[A-Z/\d]+[!?]|#N/A", str(cell))]
        for y, row in enumerate(grid)
    )
    return list(filter(None, rows))


def _as_shown(values: Grid, shown: ShownGrid) -> dict[tuple[int, int], str] | None:
    """Numbers in their formats, and a merged cell in each of its rows. None unless the two grids are the same sheet."""
    ours, theirs, found = _filled(values), _filled(shown), dict[tuple[int, int], str]()
    if list(map(len, ours)) != list(map(len, theirs)):
        return None
    for row, other in zip(ours, theirs, strict=True):
        for (y, x), (down, across) in zip(row, other, strict=True):
            value, cell = values[y][x], shown[down][across]
            if isinstance(value, str) and re.findall(r"\w", value) != re.findall(r"\w", cell.text):
                return None
            text = " ".join(cell.text.split()) if type(value) in (int, float) else _text(value)
            found |= {(y + below, x): text for below in range(cell.rows)}
    return found


def convert(data: bytes) -> Converted:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise ConversionError(PROTECTED) from error
    result, sheets = Converted(), dict[str, Grid]()
    for sheet in book.sheets_metadata:
        if sheet.visible != SheetVisibleEnum.Visible:
            result.notes.append(f"The hidden sheet {sheet.name!r} is left out.")
        elif sheet.typ == SheetTypeEnum.WorkSheet:
            sheets[sheet.name] = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
    is_small = sum(len(row) for values in sheets.values() for row in values) <= _FORMATTED_CELLS
    grids = _shown_grids(data, set(book.sheet_names) - sheets.keys()) if is_small else []
    for name, values in sheets.items():
        shown = None
        # In order, since two sheets may differ only in their numbers.
        for place, grid in enumerate(grids):
            if (shown := _as_shown(values, grid)) is not None:
                del grids[: place + 1]
                break
        if shown is None and any(type(cell) in (int, float) for row in values for cell in row):
            result.notes.append(f"The numbers of {name!r} are read without their formats, so 15% is 0.15.")
        result.sheets[name] = [
            [(shown or {}).get((y, x)) or _text(cell) for x, cell in enumerate(row)] for y, row in enumerate(values)
        ]
    return result
