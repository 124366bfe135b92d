"""The queries: doubts about a table's values that only its owner can settle."""

import re
from collections.abc import Container, Hashable, Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kmlearn._core.types import Floats
from kmlearn.tables.cells import GAP, cite, plain

_FAR = 2  # a wild value is farther from the others than this many times their range
_VERY_FAR = 10  # the same, where real values often lie far out: in a long tail, or in a heap
_FEWEST_ROWS = 10  # in fewer rows, values are often all different by chance
_LONGEST_GROUP = 5000  # rows, between two subtotals
_MOST_SUBTOTALS = 100  # the search stops here, since this many are no accident

# The last word says what a name stands for: a home phone is a code, and phone calls are not.
_CODE_NAME = re.compile(
    r"(\b(ids?|key|index|no|nr|code|zip|zipcode|postcode|postal|plz|phone|sku|date|unnamed)"
    r"|\w number|nummer|\bn[uú]m[eé]ro"
    r"|(customer|client|user|member|patient|student|order|product|item|store)(id|no|num))"
    r"[\W\d]*$|^id\b|^year$"
)
_CLASS_NAME = re.compile(r"\b(class|label|target|cluster|segment)[\W\d]*$")
_TWO_WAYS = re.compile(r"[^\d.,]*[1-9]\d{,2}[.,]\d{3}\D*")  # such as 1.200


def _words(name: Hashable) -> str:
    """Return a name such as CustomerID or customer_id as words in lower case."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", plain(name)).casefold()


def is_identifier(column: pd.Series) -> bool:
    """Return whether a column is named like a code, and is a different integer in each row."""
    if not _CODE_NAME.search(_words(column.name)):
        return False
    texts = [text.removesuffix(".0") for text in map(plain, column.dropna()) if text]
    return len(set(texts)) == len(texts) >= _FEWEST_ROWS and all(map(str.isdigit, texts))


def _is_marker(x: Floats) -> NDArray[np.bool_]:
    """Mark the whole numbers that often mark a missing value: 9, or one repeated digit."""
    ones = (10 ** np.ceil(np.log10(np.abs(x).clip(1, 1e15) + 1)) - 1) // 9  # 1, 11, 111, ...
    return np.asarray((np.abs(x) % ones == 0) & (np.abs(x) >= 9))


def _far_above(values: pd.Series) -> pd.Series:
    """Mark the few values above a step that is far longer than the range below it."""
    x, counts = np.unique(values.dropna(), return_counts=True)
    steps, ranges = np.diff(x), x[:-1] - x[0]
    values_above, rows_below = np.arange(len(x) - 1, 0, -1), counts.cumsum()[:-1]
    rare = rows_below >= 0.9 * counts.sum()
    few = (2 * values_above < len(x)) & ((values_above <= 3) | rare) & (rows_below >= 5)
    for j in np.flatnonzero(few & (steps > _FAR * ranges)):
        heap = not rare[j] and counts[j + 1 :].sum() > 3
        may_be_real = heap or values[values <= x[j]].skew() > 1
        if not may_be_real or _is_marker(x[j + 1 :]).any() or steps[j] > _VERY_FAR * ranges[j]:
            return values > x[j]
    return values > np.inf


def _wild(values: pd.Series) -> pd.Series:
    """Mark the values far from the rest, and a whole number that is the only negative one."""
    x = np.unique(values.dropna())
    lone_negative = len(x) > 5 and x[1] >= 0 and x[0] % 1 == 0
    return _far_above(values) | _far_above(-values) | ((values < 0) & lone_negative)


def wild_later(x: Floats, least: float, greatest: float) -> NDArray[np.bool_]:
    """Mark the wild values of later rows. None lies within the fitted range.

    >>> wild_later(np.array([-999, 0, 1200, 9999]), least=6, greatest=959).tolist()
    [True, False, False, True]
    """
    beyond = np.maximum(least - x, x - greatest)
    negative = (least >= 0) & (x < 0) & (x % 1 == 0)
    marker = (beyond > 0) & (np.abs(x) >= 999) & _is_marker(x)
    return np.asarray((beyond > _FAR * (greatest - least)) | negative | marker)


def _runs_like_a_row_number(x: pd.Series) -> bool:
    """Return whether whole numbers are all different, and either in order or crowded."""
    # By chance, n whole numbers in a range r would hold about n² / 2r equal pairs.
    crowded = np.ptp(x) < len(x) * max(1.5, len(x) / 10)
    return bool(
        len(x) >= _FEWEST_ROWS and (x.is_monotonic_increasing or crowded) and x.is_unique
    )


def _has_a_fixed_length(x: pd.Series) -> bool:
    """Return whether whole numbers of five or more digits all have one length, as codes do.

    Incomes may too. But amounts repeat only if they are round, and seldom have nine digits.
    """
    if x.min() < 1e4 or np.ptp(np.log10(x) // 1) or (x % 10 == 0).mean() > 1 / 2:
        return False
    return bool(x.min() >= 1e8 or x.nunique() <= min(len(x) / 2, np.ptp(x) / 10))


def _signs_of_a_code(name: Hashable, x: pd.Series, texts: list[str]) -> list[str]:
    """Return the reasons to think that these whole numbers are codes."""
    words, flag = _words(name), x.isin([0, 1]).all()
    signs = {
        "its name suggests a code.": (
            _CLASS_NAME.search(words) or (_CODE_NAME.search(words) and not flag)
        ),
        "it has leading zeros.": any(re.fullmatch(r"0\d+", text) for text in texts),
        "it runs like a row number.": _runs_like_a_row_number(x),
        "every entry has the same number of digits, as a postcode has.": (
            all(map(str.isdigit, texts)) and _has_a_fixed_length(x)
        ),
    }
    return [sign for sign, seen in signs.items() if seen]


def _texts(column: pd.Series) -> list[str]:
    """Return the different cells that are held as text."""
    return [cell for cell in column.drop_duplicates().tolist() if isinstance(cell, str)]


def _about_numbers(column: pd.Series, values: pd.Series) -> list[str]:
    """Return the reasons to think that these numbers are not all measurements."""
    x, found = values.dropna(), []
    if (x % 1 == 0).all():
        found += _signs_of_a_code(column.name, x, _texts(column[values.notna().to_numpy()]))
    if 2 * len(x) < len(values):
        found.append("most of its values are missing.")
    if (wild := _wild(values)).any():
        found.append(
            f"it {cite(column, wild)}, far from the other values. If it marks a missing "
            "value, add it to na_values; if its row is a total, to drop_rows."
        )
    return found


def _about_marks(cells: pd.DataFrame) -> dict[Hashable, str]:
    """Query the columns such as 1.200, 2.350, unless some cell shows what the marks mean."""
    found = {}
    for name, column in cells.items():
        marked = [text for text in _texts(column) if "." in text or "," in text]
        if not all(_TWO_WAYS.fullmatch(text) or GAP.fullmatch(text) for text in marked):
            return {}
        if doubtful := list(filter(_TWO_WAYS.fullmatch, marked)):
            found[name] = (
                f"the marks in {doubtful[:2]} may be decimal or thousands marks. "
                "Set decimal and thousands."
            )
    return found


def _numbered(names: Iterable[Hashable]) -> list[str]:
    """Return the names that are numbers, unless they rise in equal steps, as years do."""
    found = [n for n in names if isinstance(n, str) and re.fullmatch(r"-?\d[\d.,]*", plain(n))]
    steps = np.diff(pd.to_numeric(found, errors="coerce"))
    return [] if len(steps) > 2 and np.ptp(steps) == 0 and steps[0] >= 1 else found


def _total(numbers: pd.DataFrame) -> str:
    """Query a row that adds up all the others, in most of its columns."""
    sums = np.isclose(2 * numbers, numbers.sum(), rtol=1e-3, atol=0)
    sizes = numbers.abs()
    sums &= sizes.eq(sizes.max()).to_numpy(bool) & (sizes.gt(0).sum().to_numpy() > 4)
    totals = sums.any(axis=1) & (2 * sums.sum(axis=1) > numbers.count(axis=1).to_numpy())
    if not totals.any():
        return ""
    row, name = numbers.index[totals][0], numbers.columns[sums[totals][0]][0]
    return f"Row {row} holds the total of {name!r}. Add it to drop_rows."


def _first_sum(rows: Floats) -> tuple[int, int] | None:
    """Return the first row that adds up those above it, and how many of them are not zero.

    It must do so in at least half of its columns, since others may hold means or rates.
    """
    adds_up = np.isclose(2 * rows, np.nancumsum(rows, axis=0), rtol=5e-4, atol=0) & (rows != 0)
    votes, voters = adds_up.sum(axis=1), (np.abs(rows) > 0).sum(axis=1)
    for end in np.flatnonzero((votes > 0) & (2 * votes >= voters)):
        return int(end), int((np.abs(rows[:end, adds_up[end]]) > 0).sum(axis=0).max())
    return None


def _ends_of_groups(values: Floats) -> list[int]:
    """Return the subtotals, if all the rows form groups that are each followed by their sum."""
    ends: list[int] = []
    start = true_sums = 0
    while len(ends) < _MOST_SUBTOTALS and (
        found := _first_sum(values[start:][:_LONGEST_GROUP])
    ):
        end, n_terms = found
        true_sums += n_terms > 1  # and not a mere repeat
        ends.append(start + end)
        start += end + 1
    complete = len(ends) == _MOST_SUBTOTALS or start >= len(values) - 1  # but for a grand total
    small_counts = np.isin(np.nan_to_num(values[ends]), range(15)).all()  # add up by chance
    enough = max(5 if small_counts else 2, len(ends) / 2)
    return ends if complete and true_sums >= enough else []


def _subtotals(numbers: pd.DataFrame) -> str:
    """Query subtotals below their groups, or above them, with or without a grand total."""
    for rows in (numbers, numbers.iloc[::-1], numbers.iloc[-2::-1]):
        if ends := _ends_of_groups(rows.to_numpy(float)):
            return (
                f"Rows {rows.index[ends].tolist()} hold subtotals. Add them to drop_rows, "
                "with any other totals."
            )
    return ""


def _means(numbers: pd.DataFrame) -> str:
    """Query a row at either end that holds the means of three or more columns."""
    ends = pd.concat([numbers.head(3), numbers.tail(3)])
    near = ((ends - numbers.mean()).abs() <= numbers.std() / 100).sum(axis=1)
    if len(numbers) > 10 and (means := (near >= 3) & (near == ends.count(axis=1))).any():
        return f"Row {means.idxmax()} holds the columns' means. Add it to drop_rows."
    return ""


def about_totals(clean: pd.DataFrame) -> str:
    """Return a query about rows of subtotals, totals or means, or "" if there are none."""
    numbers = clean.dropna(how="all").select_dtypes("number")
    return _subtotals(numbers) or _total(numbers) or _means(numbers)


def _about_column(column: pd.Series, values: pd.Series) -> list[str]:
    """Return the queries about one column, given its cells and their values."""
    if values.dtype != "category":
        return _about_numbers(column, values)
    marks = filter(GAP.fullmatch, values.cat.categories)
    return [f"if {mark!r} marks a missing value, add it to na_values." for mark in marks]


def query(
    table: pd.DataFrame, clean: pd.DataFrame, stated: Container[Hashable], thousands: str | None
) -> str:
    """Return what to ask about a table and its `clean` values, or "" if there is no doubt.

    The `stated` columns are searched only for totals.
    """
    filled = clean.notna().any(axis=1).to_numpy()
    if message := about_totals(clean):
        return message
    marks = {} if thousands else _about_marks(table[clean.select_dtypes("number").columns])
    header = dict.fromkeys(
        _numbered(table), "a numeric name. Is the header missing? Check skiprows."
    )
    lines = [
        f"  {name!r}: {why}"
        for name, values in clean[filled].items()
        if name not in stated
        for why in [
            header.get(name),
            marks.get(name),
            *_about_column(table[name][filled], values),
        ]
        if why
    ]
    advice = "Name a column in ignore to leave it out, or in trust or categories to use it."
    return "\n".join(["Please check these columns.", *lines, advice]) if lines else ""
