"""PDF. It holds only lines and their places, so paragraphs, headings and tables are told from size and spacing."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from brain.transfer.importers.converters import PROTECTED, RAISED, ConversionError, Converted

_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~]")
# Word draws its bullets with a symbol font, whose letters are in Unicode's private area.
_BULLET = re.compile(r"[-\u2013\u2022\u25e6\u25aa\u25cf\u25cb\u25a0\uf000-\uf0ff] ")
_NUMBER = re.compile(r"\d{1,3}[.)] ")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,4}(?: ?(?:of|/) ?\d+)?\W*", re.IGNORECASE)
_SENTENCE_END = (".", "!", "?", ":", "\u3002")
# PDFium writes this for a hyphen at the end of a line, and joins the two lines.
_LINE_END_HYPHEN = "\ufffe"
# Stands for a struck-out character until the layout is known, since a gap would look like a table's.
_STRUCK = "\uffff"
# These are in multiples of the font's size.
_CELL_GAP, _LINE_GAP, _HEADING_SIZE = 1.5, 1.7, 1.12
# In characters.
_LONGEST_HEADING, _FULL_LINE = 120, 60


@dataclass
class PrintedLine:
    # More than one where wide gaps part its words.
    cells: list[str]
    page: int
    size: float
    left: float
    right: float
    # The height of its baseline, at its start and at its end. They differ where PDFium has joined two lines.
    top: float
    bottom: float

    @property
    def text(self) -> str:
        return " ".join(self.cells)


def _size(text: pypdfium2.PdfTextPage, index: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    return round(float(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d), 1)


def _rise(text: pypdfium2.PdfTextPage, index: int, height: float) -> float:
    """How far the height is above a character's baseline, in multiples of its size."""
    raw.FPDFText_GetCharOrigin(text, index, ctypes.c_double(), baseline := ctypes.c_double())
    return (height - baseline.value) / (_size(text, index) or 1)


def _characters(text: pypdfium2.PdfTextPage) -> str:
    """One for each of PDFium's indexes, which the text as a whole does not promise."""
    found = [chr(raw.FPDFText_GetUnicode(text, index) or 32) for index in range(text.count_chars())]
    base = 0
    for index, character in enumerate(found):
        is_small = character.isdigit() and index - base < 6 and _size(text, index) < 0.85 * _size(text, base)
        if is_small and 0.2 < _rise(text, base, text.get_charbox(index)[1]) < 0.7:
            found[index] = character.translate(RAISED)
        elif character.isalnum():
            base = index
    # Struck-out text is drawn as any other, and then a thin line from its first character to its last.
    for line in text.page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        left, bottom, right, top = line.get_bounds()
        height = (bottom + top) / 2
        ends = [text.get_index(x, height, 6, 6) for x in (left + 2, right - 2) if top - bottom < 3 < right - left]
        if ends and all(end is not None and 0.15 < _rise(text, end, height) < 0.5 for end in ends):
            for index in range(ends[0], ends[1] + 1):
                box = text.get_charbox(index)
                if left < (box[0] + box[2]) / 2 < right and 0.15 < _rise(text, index, height) < 0.5:
                    found[index] = _STRUCK
    return "".join(found).replace("\x02", _LINE_END_HYPHEN)


def _lines(text: pypdfium2.PdfTextPage, page: int) -> list[PrintedLine]:
    lines: list[PrintedLine] = []
    for word in re.finditer(r"\S+", _characters(text)):
        left, top, *_ = text.get_charbox(word.start(), loose=True)
        _, bottom, right, _ = text.get_charbox(word.end() - 1, loose=True)
        size = _size(text, word.start())
        written = word[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        line = lines[-1] if lines else None
        if line is None or abs(line.bottom - top) > 0.7 * max(size, line.size):
            lines.append(PrintedLine([written], page, size, left, right, top, bottom))
            continue
        is_marker = len(line.text) < 5 and bool(_BULLET.match(f"{line.text} ") or _NUMBER.match(f"{line.text} "))
        if left - line.right > _CELL_GAP * size and not is_marker:
            line.cells.append(written)
        else:
            line.cells[-1] += f" {written}"
        line.size, line.right, line.bottom = size if is_marker else line.size, right, bottom
    return lines


def _without_margins(pages: list[list[PrintedLine]]) -> list[PrintedLine]:
    """Leaves out page numbers, and the header or footer that most pages repeat in the same place."""

    def mark(line: PrintedLine) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text), round(line.top / 4)

    ends = [pick(page, key=lambda line: line.top) for page in pages if len(page) > 1 for pick in (min, max)]
    seen = Counter(map(mark, ends))
    repeated = {each for each, count in seen.items() if count > 1 and count >= len(pages) / 2}
    gone = {
        id(line)
        for line in ends
        if _PAGE_NUMBER.fullmatch(line.text) or (mark(line) in repeated and not line.text.endswith(_SENTENCE_END))
    }
    return [line for page in pages for line in page if id(line) not in gone]


def _continues(before: PrintedLine, line: PrintedLine, margin: float) -> bool:
    if abs(before.size - line.size) > 1 or len(before.cells) != len(line.cells) or _BULLET.match(line.text):
        return False
    has_ended = before.text.endswith(_SENTENCE_END)
    is_mid_sentence = not has_ended and len(before.text) > _FULL_LINE and not _NUMBER.match(line.text)
    if line.page != before.page or line.top > before.bottom:
        # A table goes on without its header.
        is_table = len(line.cells) > 1 and abs(line.left - before.left) < line.size
        return is_table or is_mid_sentence or (not has_ended and line.text[0].islower())
    if len(line.cells) > 1:
        return True
    if before.bottom - line.top > _LINE_GAP * line.size or (has_ended and _NUMBER.match(line.text)):
        return False
    # A line was ended on purpose if the next word would have fitted on it.
    word = (len(line.text.split()[0]) + 2) * line.size * 0.6
    return is_mid_sentence or line.text[0].islower() or before.right + word > margin


def _paragraphs(lines: list[PrintedLine]) -> list[list[PrintedLine]]:
    margins: dict[int, float] = {}
    for line in lines:
        # By where a line starts, so that each column has its own.
        margins[round(line.left / 100)] = max(line.right, margins.get(round(line.left / 100), 0))
    paragraphs = [lines[:1]]
    for before, line in pairwise(lines):
        if _continues(before, line, margins[round(before.left / 100)]):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _markdown(lines: list[PrintedLine]) -> Iterator[str]:
    sizes = Counter[float]()
    for line in lines:
        sizes[line.size] += len(line.text)
    [(body, _)] = sizes.most_common(1)
    larger = sorted((size for size in sizes if size >= _HEADING_SIZE * body), reverse=True)
    for paragraph in _paragraphs(lines):
        first, text = paragraph[0], _escaped(" ".join(line.text for line in paragraph))
        if len(first.cells) > 1 and len(paragraph) > 1:
            head, *rows = (f"|{'|'.join(map(_escaped, line.cells))}|" for line in paragraph)
            yield "\n".join([head, "|-" * len(first.cells) + "|", *rows])
        elif first.size in larger and len(text) <= _LONGEST_HEADING and not text.endswith("."):
            yield f"{'#' * min(larger.index(first.size) + 1, 6)} {text}"
        else:
            yield f"- {text[2:]}" if _BULLET.match(text) else text


def _rejoined(markdown: str) -> str:
    """A hyphen at a line's end stays, as in "on-call", unless the document also has the word without it."""
    words = set(re.findall(r"\w+", markdown.casefold()))

    def whole(found: re.Match[str]) -> str:
        return found[1] + found[2] if (found[1] + found[2]).casefold() in words else f"{found[1]}-{found[2]}"

    return re.sub(rf"\b(\w+){_LINE_END_HYPHEN}(\w*)", whole, markdown).replace(_LINE_END_HYPHEN, "-")


def convert(data: bytes) -> Converted:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in {raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY}:
            raise ConversionError(PROTECTED) from error
        raise
    pages, pictures = [], []
    for number, page in enumerate(document, 1):
        pages.append(_lines(page.get_textpage(), number))
        # A scanner may stamp a line of real text on each page.
        if len(pages[-1]) < 2 and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
            pictures.append(str(number))
        page.close()
    lines = _without_margins(pages)
    if not lines:
        raise ConversionError("It is scanned, or holds only pictures: give it a layer of text with an OCR program.")
    notes = [f"Scans or pictures are not read, on page {', '.join(pictures)}."] if pictures else []
    return Converted(re.sub(f"{_STRUCK}+ ?", "", _rejoined("\n\n".join(_markdown(lines)))), notes=notes)
