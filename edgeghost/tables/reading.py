"""The one reader of users' tables: CSV, TSV and xlsx, as people really save them."""

import csv
import io
import warnings
import zipfile
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

from edgeghost.classes import listed, match
from edgeghost.errors import TableError
from edgeghost.tables.numbers import is_number
from edgeghost.tables.table import Table, words

LARGEST_MB = 500
HEADER_WITHIN = 50
"""The header is looked for in this many rows that aren't empty."""

SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030", "cp1251"]
"""Left to choose among every encoding, detection takes a few short labels for a rare one."""

Row = tuple[int, Sequence[str]]
Fit = tuple[int, int]


def read_table(
    path: Path,
    *,
    expect: Collection[str] = (),
    labels: Collection[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a table. Headings to `expect` tell its header from a title, and its sheet from the others.

    Those, and the `labels` that it may hold, also settle which code page an old file is in.
    """
    if not path.exists() or path.is_dir():
        raise TableError(f"There is no file {path}. Give the path of a CSV, TSV or xlsx file.")
    _check_size(path, path.stat().st_size)
    data, wanted = path.read_bytes(), {words(heading) for heading in expect}
    if data.startswith(b"PK\x03\x04"):
        rows = iter(_workbook_rows(path, data, wanted, sheet))
    else:
        rows = _text_rows(path, _decode(path, data, [*expect, *labels], encoding), wanted)
    top = list(islice(rows, HEADER_WITHIN))
    if not top:
        raise TableError(f"{path.name} is empty. It needs a header row, and the items under it.")
    fit, start = _header(top, wanted)
    if fit == (0, 0):
        raise TableError(f"{path.name} has no header row. Add one that names the columns.")
    return _table(path.name, top[start][1], chain(top[start + 1 :], rows))


def _check_size(path: Path, size: int) -> None:
    if size > LARGEST_MB * 1e6:
        raise TableError(f"{path.name} holds over {LARGEST_MB} MB. Leave out the columns that aren't needed.")


def _filled(rows: Iterable[Sequence[str]]) -> Iterator[Row]:
    return ((number, row) for number, row in enumerate(rows, 1) if "".join(row).strip())


def _header(rows: Sequence[Row], wanted: set[tuple[str, ...]]) -> tuple[Fit, int]:
    """The first row with the most expected headings, and then the most cells: how it fits, and its index."""

    def fit(cells: Sequence[str]) -> Fit:
        named = [cell for cell in cells if cell.strip()]
        expected = len(wanted & {words(cell) for cell in named})
        # One heading proves little: a title may be `Scores`, and a label beside its score may be `target`.
        if expected < 2 and any(map(is_number, named)):
            return 0, 0
        return (expected if len(named) > 1 else 0), len(named)

    fits = [fit(cells) for _, cells in rows[:HEADER_WITHIN]] or [(0, 0)]
    return max(fits), fits.index(max(fits))


def _decode(path: Path, data: bytes, names: Collection[str], encoding: str | None) -> str:
    from charset_normalizer import CharsetMatch, from_bytes

    def fit(reading: CharsetMatch) -> tuple[int, bool]:
        text = str(reading)[:1_000_000].casefold()
        return sum(name.casefold() in text for name in names), "utf_8" in reading.could_be_from_charset

    readings = from_bytes(data, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=1.0)
    if not readings or "\0" in (text := str(max(readings, key=fit))):
        kind = f"{encoding} text" if encoding else "a table"
        raise TableError(f"{path.name} can't be read as {kind}. Save it as CSV (UTF-8) or xlsx.")
    return text


def _text_rows(path: Path, text: str, wanted: set[tuple[str, ...]]) -> Iterator[Row]:
    def split(part: str, separator: str, *, strict: bool) -> Iterator[Row]:
        lines = io.StringIO(part.lstrip("\ufeff").rstrip("\x1a"), newline="")
        return _filled(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))

    def fit(separator: str) -> tuple[Fit, int]:
        top = list(islice(split(text[:100_000], separator, strict=False), HEADER_WITHIN))
        best, start = _header(top, wanted)
        # A separator that splits nothing makes every row, numbers and all, look like a header.
        return (best if top and len(top[start][1]) > 1 else (0, 0)), sum(len(row) for _, row in top)

    row: Row = (0, ())
    try:
        for row in split(text, max(SEPARATORS, key=fit), strict=True):
            yield row
    except csv.Error:
        raise TableError(f'{path.name}, row {row[0] + 1}: a quotation mark (") is misplaced or never closed.') from None


def _workbook_rows(path: Path, data: bytes, wanted: set[tuple[str, ...]], sheet: str | None) -> list[Row]:
    sheets = _sheets(path, data)
    if sheet is not None:
        if (title := match(sheet, sheets)) is None:
            raise TableError(f"{path.name} has no sheet {sheet!r}. Its sheets are: {listed(list(sheets))}.")
        return sheets[title]
    found = {title: _header(rows, wanted)[0][0] for title, rows in sheets.items() if rows}
    best = [title for title in found if found[title] == max(found.values())]
    if len(best) > 1:
        raise TableError(f"{path.name} has several sheets that could be meant: {listed(best)}. Use --sheet.")
    return sheets[best[0]] if best else []


def _sheets(path: Path, data: bytes) -> dict[str, list[Row]]:
    import openpyxl

    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_size(path, sum(member.file_size for member in archive.infolist()))
    sheets = {}
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # They are about styles, which we don't read.
            closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as workbook,
        ):
            for each in workbook.worksheets:
                each.reset_dimensions()  # Some programs state too few rows.
                cells = (["" if cell is None else str(cell) for cell in row] for row in each.values)
                sheets[each.title] = list(_filled(cells))
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
        raise TableError(f"{path.name} can't be read as a workbook. Save it as xlsx or CSV.") from error
    return sheets


def _table(name: str, header: Sequence[str], body: Iterable[Row]) -> Table:
    width, numbers = len(header), array("q")
    # One flat list, since a million small ones would keep the garbage collector busy.
    flat: list[str] = []
    for number, cells in body:
        if cells != header:  # Files that were joined repeat it.
            flat += cells if len(cells) == width else _fitted(name, number, cells, width)
            numbers.append(number)
    columns = tuple(flat[index::width] for index in range(width))
    return Table(name, tuple(cell.strip() for cell in header), columns, numbers)


def _fitted(name: str, number: int, cells: Sequence[str], width: int) -> Sequence[str]:
    if "".join(cells[width:]).strip():
        raise TableError(
            f"{name}, row {number}: it has {len(cells)} cells, and the header has {width}. "
            "Give every column a heading, and put quotes round any cell that holds the separator."
        )
    return (*cells, *[""] * (width - len(cells)))
