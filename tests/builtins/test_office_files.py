"""Agents read and search .xlsx and .docx files."""

import zipfile
from datetime import datetime
from io import BytesIO

import pytest
from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl import Workbook

from retinue.core.scope import tenant_scope
from retinue.workspace import excerpts
from retinue.workspace.models import Content
from tests.support.data_migrations import migrate_data
from tests.support.fakes import uses


def workbook():
    book = Workbook()
    book.active.title = "Sales"
    book.active.append(["Renée, Ltd", datetime.fromisoformat("2026-05-01"), 0.1 + 0.2, None, 0.15, 1234, True, "=C1*2"])
    book.active["E1"].number_format, book.active["F1"].number_format = "0%", "00000"
    book.active["A9000"] = "last"
    book.active["B9000"], book.active["B9000"].number_format = 25, r"0\%"
    for column, shown_as in (("C", "#,##0_%_);(#,##0)_%"), ("D", "[<1]0%;0")):
        book.active[f"{column}9000"], book.active[f"{column}9000"].number_format = 1500, shown_as
    book.create_sheet("Costs").append(["teapots", 40])
    book.save(saved := BytesIO())
    return saved.getvalue()


def zipped(**parts):
    with zipfile.ZipFile(saved := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return saved.getvalue()


def letter():
    document = Document()
    paragraph = document.add_paragraph("Pay within ")
    for change in (
        "<w:del {}><w:r><w:delText>30</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:rPr><w:vanish w:val='off'/></w:rPr><w:t>14 days</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Kettle", "£40"], strict=True):
        cell.text = text
    paragraph = document.add_paragraph("10")
    for text, mark in (("6", "superscript"), (" or less", "strike"), (" secretly", "hidden")):
        setattr(paragraph.add_run(text).font, mark, True)
    document.sections[0].footer.paragraphs[0].text = "Acme"
    document.save(saved := BytesIO())
    with zipfile.ZipFile(saved, "a") as archive:  # Word stores a chart's workbook like this, uncompressed.
        archive.writestr("word/embeddings/chart.xlsx", workbook())
    return saved.getvalue()


@pytest.fixture
def use(acme, plays):
    acme.agent(builtins=["files"])
    acme.workspace("shared", {"agent": "support"})
    return lambda tool, **arguments: plays(uses(f"files_{tool}", **arguments)).calls()[0]


def test_a_workbook_is_read_as_people_see_it_and_searched_by_sheet(acme, use):
    acme.admin.put_file("shared/book", workbook())
    read = use("read", path="shared/book")
    assert read["result"].splitlines() == [
        *("[Sheet 1: Sales]", '"Renée, Ltd",2026-05-01,0.3,,15%,01234,TRUE,=C1*2', "[Row 9000]", "last,25,1500,1500"),
        *("[Sheet 2: Costs]", "teapots,40"),
    ]
    assert "1 Sales, 2 Costs" in read["note"]
    [hit] = use("search", query="teapots")["result"]["passages"]
    assert use("read", path=hit["path"], page=hit["page"], line=hit["line"])["result"] == hit["text"]
    assert "only 2 sheets" in use("read", path="shared/book", page=3)["note"]


def test_a_document_is_read_with_its_tables_and_its_tracked_changes_applied(acme, use):
    acme.admin.put_file("shared/letter.docx", letter())
    notice, *lines = use("read", path="shared/letter.docx")["result"].splitlines()
    assert "tracked changes" in notice
    assert lines == ["Pay within 14 days", "Kettle | £40", "10^6~~ or less~~", "[footer] Acme"]
    assert use("search", query="kettle")["result"]["passages"][0]["path"] == "shared/letter.docx"


def test_a_damaged_file_says_so_and_a_long_one_is_read_as_far_as_it_is_needed(acme, use, monkeypatch):
    acme.admin.put_file("shared/bad.xlsx", zipped(**{"xl/workbook.xml": "<"}))
    read = use("read", path="shared/bad.xlsx")
    assert (read["status"], "damaged" in read["note"]) == ("failed", True)
    assert "shared/bad.xlsx" in use("search", query="a")["note"]
    monkeypatch.setattr(excerpts, "OFFICE_READ_AHEAD", 0)
    book = Workbook()
    for number in range(1, 10_001):
        book.active.append([f"order {number}"])
    book.save(saved := BytesIO())
    acme.admin.put_file("shared/long.xlsx", saved.getvalue())
    assert "only a first part" in use("read", path="shared/long.xlsx", lines=1)["note"]
    assert use("read", path="shared/long.xlsx", line=10_001)["result"] == "order 10000\n"


def test_a_late_line_is_found_among_long_rows(acme, use, monkeypatch):
    monkeypatch.setattr(excerpts, "OFFICE_READ_AHEAD", 0)
    book = Workbook()
    for number in range(1, 101):
        book.active.append([number, "x" * 8000])
    book.save(saved := BytesIO())
    acme.admin.put_file("shared/wide.xlsx", saved.getvalue())
    assert use("read", path="shared/wide.xlsx", line=91, lines=1)["result"].startswith("90,x")


def test_a_workbook_that_an_earlier_release_stored_with_no_type_is_read(acme, use):
    acme.admin.put_file("shared/OLD.XLSX", workbook())
    with tenant_scope(acme.id):
        Content.objects.update(media_type="application/octet-stream")
    migrate_data("workspace", "office_files")
    assert "teapots" in use("read", path="shared/OLD.XLSX")["result"]


def test_a_csv_file_with_cr_line_ends_has_lines_and_keeps_them_in_an_edit(acme, use):
    acme.admin.put_file("shared/mac.csv", b"a,1\rb,2\rc,3\r")
    assert use("read", path="shared/mac.csv", line=2, lines=1)["result"] == "b,2\n"
    use("edit", path="shared/mac.csv", old="b,2\n", new="b,2\nd,4\n")
    assert acme.admin.file("shared/mac.csv") == b"a,1\rb,2\rd,4\rc,3\r"
