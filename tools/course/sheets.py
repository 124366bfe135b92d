"""CSV files and workbooks, in which text stays text when a spreadsheet opens them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from zipfile import BadZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import get_column_letter

from kmlearn.tables.saving import FORMULA

Row = dict[str, str]
TAB = "questions"  # the worksheet that is ours


def protect(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def unprotect(text: str) -> str:
    """Undo `protect`."""
    return text[1:] if protect(text[1:]) == text else text


def plain(value: object) -> str:
    """Return a cell's text, without the differences that saving a sheet may make."""
    text = "" if value is None else unprotect(str(value).strip())
    return re.sub(ILLEGAL_CHARACTERS_RE, "", "\n".join(text.splitlines())).strip()


def as_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Return a CSV file. Its byte-order mark tells Excel that it is UTF-8."""
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([protect(value) for value in row] for row in (columns, *rows))
    return file.getvalue().encode("utf-8-sig")


def as_workbook(columns: Sequence[str], rows: Iterable[Sequence[object]], old: Path) -> bytes:
    """Return a workbook with these rows, and any other worksheets that `old` has."""
    book = load_workbook(old) if old.exists() else Workbook()
    if TAB in book.sheetnames or not old.exists():
        book.remove(book[TAB] if old.exists() else book.active)
    sheet = book.create_sheet(TAB, 0)
    for row in (columns, *rows):
        sheet.append(
            [plain(value) or None if isinstance(value, str) else value for value in row]
        )
    for column in sheet.columns:
        for cell in column:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # or text that starts with "=" would be a formula
            if column[0].value == "comment":
                cell.number_format = "@"  # or a comment typed as "3/4" would be a date
        longest = max(len(plain(cell.value)) for cell in column)
        width = 50 if column[0].value == "comment" else min(longest + 4, 40)
        sheet.column_dimensions[column[0].column_letter].width = width
    sheet.freeze_panes, sheet.auto_filter.ref, book.active = "B2", sheet.dimensions, 0
    book.save(file := io.BytesIO())
    return file.getvalue()


def _tables(path: Path) -> list[list[list[str]]]:
    """Return each worksheet, ours first, or a CSV file as read with each usual separator."""
    content = path.read_bytes()
    tables: list[Iterable[Iterable[object]]]
    if path.suffix.lower() == ".xlsx":
        book = load_workbook(io.BytesIO(content), data_only=True)
        tables = [tab.values for tab in sorted(book.worksheets, key=lambda t: t.title != TAB)]
    else:
        text = content.decode("utf-8-sig")
        tables = [csv.reader(io.StringIO(text, newline=""), delimiter=d) for d in ",;\t"]
    return [[list(map(plain, row)) for row in table] for table in tables]


def _rows(table: list[list[str]], top: int, names: list[str], path: Path) -> dict[int, Row]:
    """Return the rows that hold anything, below the header in row `top`, by number."""
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise ValueError(f"{path} has two columns named {twice[0]!r}. Rename one of them.")
    rows = {}
    for number, cells in enumerate(table[top:], start=top + 1):
        if any(cells[len(names) :]):
            raise ValueError(
                f"Row {number} of {path} is longer than the header. Put quotation marks round "
                "any entry that holds the separator."
            )
        if any(cells) and cells != table[top - 1]:
            rows[number] = {
                name or f"column {get_column_letter(i)}": text
                for i, (name, text) in enumerate(zip_longest(names, cells, fillvalue=""), 1)
                if name or text
            }
    return rows


def read_sheet(
    path: Path, needed: Sequence[str], known: Sequence[str]
) -> dict[int, Row] | None:
    """Return a sheet's rows by number, or None if no row of it names the `needed` columns.

    The names of the `known` columns may be in any case, and have spaces for underscores.
    """
    try:
        tables = _tables(path)
    except (UnicodeDecodeError, csv.Error, BadZipFile, KeyError, OSError) as error:
        raise ValueError(
            f"{path} cannot be read ({error}). Save it as a workbook (.xlsx) or as UTF-8 CSV."
        ) from None
    for table in tables:
        for top, cells in enumerate(table, start=1):
            tidied = (name.lower().replace(" ", "_") for name in cells)
            names = [
                tidy if tidy in known else name
                for tidy, name in zip(tidied, cells, strict=True)
            ]
            if set(needed) <= set(names):
                return _rows(table, top, names, path)
    return None
