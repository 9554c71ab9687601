"""The files were saved by LibreOffice. msoffcrypto-tool put the password on the Word and Excel ones."""

import io
import re
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import pypdfium2
import pytest
from PIL import Image

from accounts.errors import InvalidError
from tests.support.times import day

FILES = {path.name: path.read_bytes() for path in Path(__file__).with_name("files").iterdir()}


def edited(pattern, replacement, data):
    with ZipFile(io.BytesIO(data)) as old, ZipFile(saved := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name)))
    return saved.getvalue()


filtered = partial(edited, rb'(<row r="3"[^>]*hidden=")false', rb"\1true")
as_superscript = partial(edited, rb'<w:position w:val="8"/>', rb'<w:vertAlign w:val="superscript"/>')


def scan():
    Image.new("L", (40, 40), "grey").save(saved := io.BytesIO(), "PDF")
    return saved.getvalue()


@pytest.mark.parametrize("name", ["handbook.docx", "handbook.odt", "handbook.pdf"])
def test_a_document_keeps_its_title_date_headings_lists_and_tables(parse, name):
    result = parse({name: FILES[name]})

    assert (result.documents[0].title, result.documents[0].date) == ("Billing handbook", day("2026-03-01"))
    assert result.texts[0].startswith("Zoë Müller owns the billing service, which sends every invoice through Postmark")
    assert result.headed[1:] == [
        ("Billing handbook > Refunds", "A refund needs these:\n\n- the invoice number\n- a reason"),
        ("Billing handbook > Refunds", "Keep __init__.py empty, and note that 2*3*4 is 24."),
        ("Billing handbook > Plans", "Plan: Starter; Price: 9 euros\nPlan: Business; Price: 49 euros"),
    ]


def test_a_word_file_keeps_footnotes_in_place_and_what_only_looks_like_markup(parse):
    assert parse({"review.docx": FILES["review.docx"]}).texts[:5] == [
        "Starter costs 12 euros. (Prices exclude VAT in Denmark.) Trials are free.",
        "See the box.",
        "Refunds stop after 30 days.",
        "Use the <b> tag, a[[1]], #hash and ==x== with C:\\temp\\_a. 50% of 20%% stays %% here.",
        "#launch #pricing",
    ]


@pytest.mark.parametrize(
    ("name", "saved"), [("raised.pdf", bytes), ("raised.docx", bytes), ("raised.docx", as_superscript)]
)
def test_raised_digits_stay_raised_and_struck_out_text_goes(parse, name, saved):
    first, *rest = parse({name: saved(FILES[name])}).texts

    assert re.findall(r"\w*\d\w*|m²", first) == ["10²", "40", "m²", "2³²", "H2O"]
    assert [" ".join(text.split()) for text in rest] == [
        "Starter costs 12 euros, and paying by giro is fine.",
        "We keep the office. Nobody moves.",
        "Plan: Business; Price: 49 euros",
    ]


@pytest.mark.parametrize("name", ["merged.xlsx", "merged.ods"])
def test_a_merged_cell_holds_for_each_of_its_rows(parse, name):
    assert ["Region: Nordics" in text for text in parse({name: FILES[name]}).texts] == [True, True, False, False]


def test_a_workbook_gives_its_rows_with_dates_and_formulas_and_names_its_hidden_sheet(parse):
    result = parse({"feedback.xlsx": FILES["feedback.xlsx"]})

    assert [(passage.text, passage.occurred_at) for passage in result.passages] == [
        ("Customer: Fernway; Seats: 40; Scope: large; Request: Wants SSO", day("2026-03-02")),
        ("Customer: Café Nord; Seats: 12; Scope: small; Request: Wants invoices in Danish", day("2026-04-01")),
    ]
    assert str(result.documents[0].path) == "feedback.xlsx#Calls"
    assert "'Salaries' is left out" in result.notes[0]


@pytest.mark.parametrize(("name", "saved"), [("deals.xlsx", bytes), ("deals.xlsx", filtered), ("deals.ods", bytes)])
def test_a_workbooks_numbers_read_as_they_are_shown(parse, name, saved):
    result = parse({name: saved(FILES[name])})

    assert [(passage.text, passage.occurred_at) for passage in result.passages] == [
        ("Customer: Fernway; Discount: 15%; Price: $1,200.50; Postcode: 02134", day("2026-04-03")),
        ("Customer: Lumen; Discount: 33%; Price: -$9.00; Postcode: 90210", day("2026-04-05")),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *((name, FILES[name], "protected by a password") for name in ("locked.pdf", "locked.docx", "locked.xlsx")),
        ("old.rtf", rb"{\rtf1 Text.}", "save it as .docx"),
        ("scan.pdf", scan(), "It is scanned"),
        *((name, FILES[name][:3000], "damaged") for name in ("handbook.pdf", "handbook.docx", "feedback.xlsx")),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_a_file_that_cannot_be_read_names_its_cause(parse, name, content, cause):
    with pytest.raises(InvalidError, match=cause):
        parse({name: content})


def test_a_scanned_page_among_others_is_named(parse):
    document = pypdfium2.PdfDocument(FILES["handbook.pdf"])
    document.import_pages(pypdfium2.PdfDocument(scan()))
    document.save(saved := io.BytesIO())

    result = parse({"mixed.pdf": saved.getvalue()})

    assert (len(result.passages), result.notes) == (4, ["Scans or pictures are not read, on page 2."])


def test_an_office_file_is_held_to_its_unpacked_size(parse, settings):
    settings.MAX_UNPACKED_BYTES = len(FILES["handbook.docx"]) + 1

    with pytest.raises(InvalidError, match="BRAIN_MAX_UNPACKED_BYTES"):
        parse({"a.docx": FILES["handbook.docx"]})


def test_a_conversion_that_runs_too_long_is_stopped(parse, settings):
    settings.MAX_CONVERSION_SECONDS = 1

    with pytest.raises(InvalidError, match="BRAIN_MAX_CONVERSION_SECONDS"):
        parse({"a.html": "<p>a</p>" * 500_000})
