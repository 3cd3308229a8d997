"""Extracts text from an .xlsx or .docx file on stdin. It runs as a subprocess, because a small file can explode."""

import csv
import json
import re
import resource
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from io import BytesIO, StringIO
from itertools import zip_longest
from typing import Any

MEMORY_BYTES = 2**30
SECONDS = 20  # What has been read by then is returned, before the caller's own time limit ends this process.

_OTHER_PARTS = ("header", "footer", "footnotes", "endnotes", "comments")
_NOT_SHOWN = ("del", "moveFrom", "Fallback", "tabs", "pPrChange")  # Deleted text, second copies and formatting.
_OFF = ("0", "false", "off")
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "numPr": "- "}


def read_workbook(data: bytes, first: int, room: int) -> dict[str, Any]:
    """Return the text of each sheet from `first` on, as CSV, in about `room` characters."""
    from openpyxl import load_workbook

    give_up_at, texts = time.monotonic() + SECONDS, list[str]()
    values, formulas = (load_workbook(BytesIO(data), read_only=True, data_only=only) for only in (True, False))
    titles = [sheet.title for sheet in values.worksheets]
    for number, sheets in list(enumerate(zip(values.worksheets, formulas.worksheets, strict=True), 1))[first:]:
        text, hidden = StringIO(), "" if sheets[0].sheet_state == "visible" else ", hidden"
        text.write(f"[Sheet {number}: {sheets[0].title}{hidden}]\n")
        writer, last_row = csv.writer(text, lineterminator="\n"), 0
        for row, cells in enumerate(_list_rows(*sheets), 1):
            if text.tell() > room or time.monotonic() > give_up_at:
                return {"titles": titles, "texts": [*texts, text.getvalue()[: room + 100_000]], "is_cut": True}
            if cells:
                text.write(f"[Row {row}]\n" if row > last_row + 1 else "")  # In place of the empty rows.
                writer.writerow(cells)
                last_row = row
        texts.append(text.getvalue())
        room -= text.tell()
    return {"titles": titles, "texts": texts}


def _list_rows(values: Any, formulas: Any) -> Iterator[list[str]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Many programs write wrong dimensions, which would hide rows.
    later_formulas = enumerate(formulas.iter_rows(values_only=True))  # This is read only as far as it is needed.
    for number, row in enumerate(values.iter_rows()):
        # A file that no spreadsheet program has saved holds only the formula, and not its value.
        has_blank = any(cell.value is None and hasattr(cell, "row") for cell in row)
        of_formulas = next((one for at, one in later_formulas if at == number), ()) if has_blank else ()
        cells = [_format_cell(cell, formula) for cell, formula in zip_longest(row, of_formulas[: len(row)])]
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _format_cell(cell: Any, formula: Any) -> str:
    if (value := cell.value) is None:
        is_empty_text = cell.data_type in ("s", "str")
        return "" if is_empty_text else str(getattr(formula, "text", formula) or "")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    shown_as = cell.number_format or ""
    # A sign that is quoted, escaped or used for padding is only decoration, and a condition may choose another format.
    first_format = re.sub(r'"[^"]*"|[\\_*].', "", shown_as).partition(";")[0]
    if "%" in first_format and not re.search(r"\[[<>=]", first_format):
        return f"{100 * value:.15g}%"
    text = str(value) if isinstance(value, int) else f"{value:.15g}"
    return text.zfill(len(shown_as)) if set(shown_as) == {"0"} else text  # As for the postcode 01234.


def read_document(data: bytes, room: int) -> dict[str, Any]:
    """Return the text with a line for each paragraph, and for each row of a table. Notes and margins come last."""
    from docx import Document
    from docx.oxml import parse_xml

    document = Document(BytesIO(data))
    lines = list(_list_lines(document.element.body))
    for relation in document.part.rels.values():
        if (kind := relation.reltype.rpartition("/")[2]) in _OTHER_PARTS and not relation.is_external:
            lines += [
                f"[{kind.removesuffix('s')}] {line}" for line in _list_lines(parse_xml(relation.target_part.blob))
            ]
    if document.element.body.xpath(".//w:ins | .//w:del | .//w:moveTo"):
        lines.insert(0, "[This document has tracked changes that nobody has accepted yet. They are shown as accepted.]")
    text = "".join(f"{line}\n" for line in lines)
    return {"titles": [], "texts": [text[:room]], "is_cut": len(text) > room}


def _list_lines(parent: Any) -> Iterator[str]:
    # The library's own `text` leaves out tracked insertions, form fields and text boxes.
    for element in parent:
        if (name := _get_name(element)) == "p":
            line = "".join(_list_pieces(element))
        elif name == "tr":
            line = " | ".join(" ".join(_list_lines(cell)) for cell in element if _get_name(cell) in ("tc", "sdt"))
        else:
            yield from _list_lines(element) if name not in _NOT_SHOWN else ()
            continue
        if line.strip(" |-\t\n"):
            yield line.rstrip()


def _list_pieces(parent: Any) -> Iterator[str]:
    for element in parent:
        if (name := _get_name(element)) == "t":
            yield element.text or ""
        elif name == "r":
            yield _format_run(element)
        elif name == "txbxContent":
            yield "".join(f"\n{line}\n" for line in _list_lines(element))
        elif name not in _NOT_SHOWN:
            yield from _SIGNS.get(name) or _list_pieces(element)


def _format_run(run: Any) -> str:
    """Return a run's text, with the formatting that changes its meaning."""
    values = {_get_name(one): next(iter(one.attrib.values()), "1") for one in run.iterfind("{*}rPr/*")}
    marks = {value if name == "vertAlign" else name for name, value in values.items() if value not in _OFF}
    if not (text := "".join(_list_pieces(run))) or "vanish" in marks:
        return ""
    return f"~~{text}~~" if marks & {"strike", "dstrike"} else f"^{text}" if "superscript" in marks else text


def _get_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


if __name__ == "__main__":
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    warnings.simplefilter("ignore")
    sys.modules["numpy"] = None  # type: ignore[assignment]  # openpyxl would load it, and its threads need much memory.
    kind, sheet, characters, given = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.stdin.buffer.read()
    json.dump(
        read_workbook(given, sheet, characters) if kind == "xlsx" else read_document(given, characters), sys.stdout
    )
