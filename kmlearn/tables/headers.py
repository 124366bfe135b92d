"""Which of a file's first rows is its header, and what it calls each column."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

import pandas as pd

from kmlearn.tables.cells import GAP, is_number, plain

HEAD = 100  # the rows that are enough to show a file's layout
_MOST_COLUMNS = 50  # and the columns
_LEAST_FILLED = 1 / 3  # an emptier column may hold remarks, and need have no name
_YEAR = re.compile(r"(19|20)\d\d")


def _numbers(texts: pd.DataFrame) -> pd.DataFrame:
    """Mark the numbers, except years that stand side by side over columns of other numbers."""
    years = texts.map(lambda text: bool(_YEAR.fullmatch(text)))
    years &= 2 * years.sum() < texts.ne("").sum()
    return texts.map(is_number) & ~years.mul(years.sum(axis=1) > 1, axis=0)


def _lower_half(texts: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that are surely data."""
    return texts.tail((len(texts) + 1) // 2)


def _likeness(texts: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Mark the rows that look like data, and those that look like names.

    Data have a number in a column of numbers, or a category in a column of categories. Names
    have only other text in such columns.
    """
    filled, numbers = texts.ne(""), _numbers(texts)
    repeats = texts.apply(lambda column: column.duplicated(keep=False)) & filled
    repeats &= texts.isin(_lower_half(texts).to_dict("list"))
    numeric, categorical = (2 * cells.sum() >= filled.sum() for cells in (numbers, repeats))
    like_data = ((numbers & numeric) | (repeats & categorical)).any(axis=1)
    return like_data, (filled & (numeric | categorical)).any(axis=1) & ~like_data


def header_row(head: pd.DataFrame) -> int:
    """Return the number of the header's row: the first, unless that is plainly a title.

    A later row is the header if it looks like names, and has more of them than any row above
    it, none of which could be a row of data.
    """
    texts = head.map(lambda cell: "" if GAP.fullmatch(text := plain(cell)) else text)
    used = _lower_half(texts).ne("").mean() > _LEAST_FILLED
    texts = texts.loc[:, used].iloc[:, :_MOST_COLUMNS]
    if texts.empty:
        return int(head.index[0])
    filled, (like_data, like_names) = texts.ne(""), _likeness(texts)
    # A cell that is merged over several columns counts once.
    n_names = (filled & texts.ne(texts.shift(axis=1))).sum(axis=1)
    fullest = n_names > n_names.cummax().shift(fill_value=0)
    # A line such as "Rows, 300" is too short to be data.
    is_data = like_data & (filled.sum(axis=1) > max(2, texts.shape[1] / 2))
    found = head.index[like_names & fullest & ~is_data.cummax()]
    return int(found[-1] if len(found) else head.index[0])


def _numbered(stated: list[str]) -> list[str]:
    """Return the names, with a number after each that repeats an earlier one.

    >>> _numbered(["spend", "age", "spend"])
    ['spend', 'age', 'spend (2)']
    """
    taken, copies, names = set(stated), Counter[str](), []
    for name in stated:
        copies[name] += 1
        while copies[name] > 1 and f"{name} ({copies[name]})" in taken:
            copies[name] += 1
        names.append(f"{name} ({copies[name]})" if copies[name] > 1 else name)
    return names


def column_names(head: pd.DataFrame, row: int, columns: pd.Index) -> list[str]:
    """Return a different name for each column, from the header in this row.

    Where the row above names groups of columns, it completes the names that are missing or
    repeated.
    """
    lines = head.reindex(index=[row - 1, row], columns=columns).to_numpy(object)
    above, own = ([plain(cell) if pd.notna(cell) else "" for cell in line] for line in lines)
    if len(set(above) - {""}) > 1:
        groups: Iterable[str] = accumulate(above, lambda left, name: name or left)
        counts = Counter(own)
        own = [
            f"{group} {name}".strip() if name and counts[name] > 1 else name or over
            for group, over, name in zip(groups, above, own, strict=True)
        ]
    return _numbered([name or f"Unnamed: {j}" for j, name in zip(columns, own, strict=True)])
