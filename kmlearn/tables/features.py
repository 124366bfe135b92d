"""From a table to features: ready for k-means by `Preparer`, or as plain numbers."""

import warnings
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    StandardScaler,
)
from sklearn.utils.validation import check_is_fitted

from kmlearn._core.errors import InputError
from kmlearn._core.types import Floats
from kmlearn.tables import columns, queries
from kmlearn.tables.cells import as_categories, cite, decimal_mark, plain
from kmlearn.tables.columns import MOST_CATEGORIES, Names

_MISMATCH = 1.0  # γ, the squared distance between two categories: benchmarks/tables_bench.py
_REACH = 4  # how far a column's rare values may lie from its usual one, in standard deviations


def _log(x: Floats, least: float, unit: float) -> Floats:
    """Return log(1 + (x - least) / unit), mirrored for a later x that is below `least`."""
    return np.sign(x - least) * np.log1p(np.abs(x - least) / unit)


def _treatment(column: pd.Series) -> tuple[str, Any]:
    """Return a description of what the column needs, and a transformer that does it."""
    x = column.dropna()
    if column.dtype == "category":
        known = sorted(x.value_counts(sort=False).nlargest(MOST_CATEGORIES).index)
        encoder = OneHotEncoder(
            categories=[known], handle_unknown="ignore", sparse_output=False
        )
        return f"{len(known)} categories" if len(known) > 1 else "flag", encoder
    steps, n_distinct = {}, x.nunique()
    if n_distinct > 2 and x.skew() > 1:
        unit = (x[x > x.min()] - x.min()).quantile(0.1)
        steps["logged"] = FunctionTransformer(_log, kw_args={"least": x.min(), "unit": unit})
    if n_distinct == 2:
        steps["flag"] = MinMaxScaler()
    else:
        steps["standardised"] = StandardScaler()
    return ", ".join(steps), make_pipeline(*steps.values(), SimpleImputer(strategy="median"))


def _default_weight(column: pd.Series, variance: float) -> float:
    """Return the factor on the `variance` of a column's features.

    A measurement stays standardised. A mismatch of categories costs γ, or more if that is
    needed for a variance of γ/4, which is that of two equal categories, and of every flag.

    But if only a share p of the rows differ from the usual value, a variance v puts them about
    √(v/p) away, where they would take a cluster for themselves. So v ≤ _REACH² p.
    """
    is_category = column.dtype == "category"
    p = 1 - column.value_counts(normalize=True, dropna=not is_category).max()
    most = _REACH**2 * float(p)
    if not is_category and column.nunique() > 2:
        return min(1, most)
    # One-hot features differ by 1² + 1² for a mismatch. A flag has a variance of 1/4 or less.
    return min(_MISMATCH * max(variance / 2, 1 / 4), most) / variance


def _fit_column(column: pd.Series, weight: float) -> tuple[Any, float, dict[str, Any]]:
    """Return a column's fitted transformer, the factor on its output, and its summary."""
    words, step = _treatment(column)
    features = step.set_output(transform="default").fit_transform(column.to_numpy()[:, None])
    variance = features.var(axis=0).sum()
    weight *= _default_weight(column, variance)
    facts = {
        "treatment": words,
        "gaps": int(column.isna().sum()),
        "variance": weight * variance,
    }
    if column.dtype != "category":
        facts |= column.agg(["min", "median", "max"]).to_dict()
    return step, np.sqrt(weight), facts


def _check_weights(
    table: pd.DataFrame, weights: Mapping[Hashable, float] | None
) -> dict[Hashable, float]:
    """Return the weights under the table's own names."""
    if weights is None:
        return {}
    if not isinstance(weights, Mapping) or not all(
        isinstance(weight, Real) and 0 <= float(weight) < np.inf for weight in weights.values()
    ):
        raise InputError(
            f"weights must be a dict from column to a finite number ≥ 0, and is {weights!r}."
        )
    return dict(zip(columns.find(table, weights, "weights"), weights.values(), strict=True))


class Preparer(TransformerMixin, BaseEstimator):
    """Turn a raw table into a DataFrame of features, in which every column counts.

    Measurements are standardised, after a logarithm if their skewness is over 1. Categories
    are one-hot encoded, and scaled so that a mismatch adds 1 to a squared distance, or more if
    their variance would be under 1/4. A flag, which has two values, gets a variance of 1/4.
    If only a share p of the rows differ from a column's usual value, its variance is at most
    16p. A missing number becomes the median, and a missing or new category all zeros.

    Dates, free text, identifiers, constants and the columns of a saved result are left out.
    A code, a wild value, a total, or a category such as NA that may mark a missing value
    raises ``ValueError``. A copy made by ``sklearn.base.clone`` warns instead, so that
    cross-validation accepts every fold.

    Parameters
    ----------
    ignore, trust : list of column names
        Columns to leave out, and columns that are measurements whatever they look like.
    decimal, thousands : str, optional
        The marks in numbers that are held as text. By default the cells decide, and numbers
        that can all be read in two ways, such as 1.200 and 2.350, are refused.
    categories : list of column names
        Columns that are categories whatever they look like. The 50 commonest are kept.
    weights : dict, optional
        A factor on the variance of each column named: at 2 it counts as two columns would,
        and at 0 it is not clustered, but is still in `clean`.

    Attributes
    ----------
    summary_ : DataFrame
        For each column: its ``treatment``, its missing values (``gaps``), its ``min``,
        ``median`` and ``max``, and its ``share`` of the features' total variance.
    left_out_ : dict
        Why each column was left out, if it is not named in `ignore`.
    decimal_ : str
        The decimal mark. Later rows get it too, unless they clearly have the other.
    feature_names_in_, n_features_in_ : ndarray, int
        The fitted table's columns, and how many they are.

    Examples
    --------
    >>> Preparer().fit_transform(pd.DataFrame({"fee": ["$9", "$1,200.50", "n/a", "$20"]})).shape
    (4, 1)
    """

    _strict = True  # whether a query is an error

    def __init__(
        self,
        ignore: Names = (),
        trust: Names = (),
        decimal: str | None = None,
        thousands: str | None = None,
        categories: Names = (),
        weights: Mapping[Hashable, float] | None = None,
    ) -> None:
        self.ignore = ignore
        self.trust = trust
        self.decimal = decimal
        self.thousands = thousands
        self.categories = categories
        self.weights = weights

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        """Check the table, and learn how to treat each column. `y` is ignored."""
        self.fit_transform(X)
        return self

    def __sklearn_clone__(self) -> Self:
        """Return an unfitted copy that warns, where this one would refuse a doubtful table.

        Copies are fitted to samples, and a sample can look doubtful when its table is not.
        """
        copy: Self = super().__sklearn_clone__()
        copy._strict = False
        return copy

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Load a pickle. One that holds a `summary_` has steps that need no further scaling."""
        if "summary_" in state:
            facts = state.pop("summary_").to_dict("index")
            state |= {"_facts": facts, "decimal_": state["decimal"]}
            state["_scales"] = dict.fromkeys(state["steps_"], 1.0)
        super().__setstate__({"weights": None} | state)

    def fit_transform(self, X: pd.DataFrame, y: object = None) -> pd.DataFrame:
        """Fit, and return the features of the same table."""
        columns.check_layout(X, self._strict)
        decimal, weights = self.decimal or decimal_mark(X), _check_weights(X, self.weights)
        clean, left_out = self._survey(X, decimal)
        facts = {name: {"treatment": f"left out: {why}"} for name, why in left_out.items()}
        steps, scales = {}, {}
        for name, column in clean.items():
            steps[name], scales[name], facts[name] = _fit_column(column, weights.get(name, 1))
        if not any(scales.values()):
            raise InputError("Every weight is 0, so no column is left to cluster.")
        # Only now is an earlier fit replaced.
        self.steps_, self._scales, self.decimal_ = steps, scales, decimal
        self._facts: dict[Hashable, dict[str, Any]] = {name: facts[name] for name in X}
        self.categories_ = {
            name: steps[name].categories[0] for name in clean.select_dtypes("category")
        }
        return self._encode(clean)

    @property
    def summary_(self) -> pd.DataFrame:
        """Each column's treatment, missing values, range and share of the variance."""
        check_is_fitted(self)
        names = pd.Index(list(self._facts))
        headings = ["treatment", "gaps", "min", "median", "max", "variance"]
        summary = pd.DataFrame(list(self._facts.values()), names, headings)
        variance = summary.pop("variance")
        return summary.assign(share=variance / variance.sum()).astype({"gaps": "Int64"})

    @property
    def left_out_(self) -> dict[Hashable, str]:
        """Why each column was left out, if it is not named in `ignore`."""
        words = (
            self.summary_["treatment"].drop(list(self.steps_)).str.removeprefix("left out: ")
        )
        return dict(words[words != "ignored"])

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The names of all the fitted table's columns."""
        return np.asarray(self.summary_.index, dtype=object)

    @property
    def n_features_in_(self) -> int:
        """How many columns the fitted table had."""
        return len(self.feature_names_in_)

    def clean(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return the fitted columns as floats and categories, in their own units, unimputed."""
        check_is_fitted(self)
        columns.check_layout(X, self._strict)
        found = columns.find(X, self.steps_, "The fitted model")
        decimal = self.decimal or decimal_mark(X[found], otherwise=self.decimal_)
        reading, clean = (decimal, self.thousands, self._strict), {}
        for name, own in zip(self.steps_, found, strict=True):
            if known := self.categories_.get(name):
                clean[name] = as_categories(X[own], known)
            else:
                clean[name] = columns.numbers_in(X[own], *reading)
        return pd.DataFrame(clean)

    def doubts(self, X: pd.DataFrame) -> pd.Series:
        """Return why each row's label is not to be trusted, or "" if the row is sound.

        A row is doubted if it has no value in any clustered column, or has a wild one. A wild
        value is outside the fitted range by more than twice that range, or is outside it and
        looks like a marker: 999 or 77777, or a negative whole number where none was negative.
        """
        clean = self.clean(X)[[name for name, scale in self._scales.items() if scale]]
        reasons = np.full(len(clean), "", dtype=object)
        reasons[clean.isna().all(axis=1).to_numpy()] = "no value in any clustered column"
        for name, column in clean.select_dtypes("number").items():
            wild = self._wild(name, column)
            reasons[wild] += [f"; wild value: {plain(name)} = {x:.12g}" for x in column[wild]]
        return pd.Series(reasons, clean.index, name="doubt").str.removeprefix("; ")

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return the features of any rows. Warn of an unknown category, and of a wild value."""
        clean = self.clean(X)
        for name, column in clean.items():
            if name in self.categories_:
                odd = column.notna() & ~column.isin(self.categories_[name])
                why = "an unknown category. It counts as a missing value."
            else:
                odd = self._wild(name, column)
                why = "far from the fitted values. Preparer.doubts marks such rows."
            if odd.any():
                warnings.warn(f"Column {name!r} {cite(column, odd)}, {why}", stacklevel=3)
        return self._encode(clean)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """Return the features' names. That of a category is ``column = value``."""
        check_is_fitted(self)
        names: list[str] = []
        for name in self.steps_:
            names += [f"{name} = {c}" for c in self.categories_.get(name, [])] or [str(name)]
        return np.array(names, dtype=object)

    def _survey(
        self, X: pd.DataFrame, decimal: str
    ) -> tuple[pd.DataFrame, dict[Hashable, str]]:
        """Return the usable columns and why the others are left out, after any query."""
        stated = columns.stated_kinds(X, self.ignore, self.trust, self.categories)
        clean, left_out = columns.survey(X, stated, decimal, self.thousands, self._strict)
        if message := queries.query(X, clean, stated, self.thousands):
            if self._strict:
                raise InputError(message)
            warnings.warn(message, stacklevel=4)
        for name, why in left_out.items():
            if why == columns.TOO_MANY:  # of all the reasons, only this one would surprise
                warnings.warn(f"Column {name!r} is left out: {why}.", stacklevel=4)
        return clean, left_out

    def _wild(self, name: Hashable, column: pd.Series) -> NDArray[np.bool_]:
        facts = self._facts[name]
        return queries.wild_later(column.to_numpy(float), facts["min"], facts["max"])

    def _encode(self, clean: pd.DataFrame) -> pd.DataFrame:
        parts = []
        for name, step in self.steps_.items():
            cells = clean[name].to_numpy(object if name in self.categories_ else float)
            parts.append(self._scales[name] * step.transform(cells[:, None]))
        return pd.DataFrame(np.hstack(parts), clean.index, self.get_feature_names_out())


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """The complete rows `X`, why each other column is `left_out`, and every row's `gaps`."""

    X: pd.DataFrame
    left_out: dict[Hashable, str]
    gaps: pd.DataFrame

    def __repr__(self) -> str:
        summary = self.X.agg(["min", "median", "max"]).T.assign(gaps=self.gaps.sum())
        return "\n".join([
            f"{len(self.X):,} of {len(self.gaps):,} rows are complete. The features are:",
            summary.to_string(float_format="{:.8g}".format),
            *(f"Left out: {name!r} ({why})" for name, why in self.left_out.items()),
        ])  # fmt: skip


def select_features(
    table: pd.DataFrame,
    *,
    ignore: Names = (),
    trust: Names = (),
    decimal: str | None = None,
    thousands: str | None = None,
) -> Features:
    """Take the numeric columns and complete rows, unscaled, after the checks of `Preparer`."""
    columns.check_layout(table)
    if table.index.has_duplicates:
        raise InputError("The index has repeats, so it names no row. Use table.reset_index().")
    stated = columns.stated_kinds(table, ignore, trust)
    clean, left_out = columns.survey(table, stated, decimal or decimal_mark(table), thousands)
    unused = dict.fromkeys(clean.select_dtypes("category"), "categories")
    if message := queries.query(table, clean, stated | unused, thousands):
        raise InputError(message)
    left_out |= unused
    numbers = clean.select_dtypes("number").rename(columns=str)
    if numbers.empty or len(numbers.dropna().drop_duplicates()) < 2:
        raise InputError(
            "Fewer than two different rows of numbers are complete. Use Preparer, or ignore "
            f"the columns with the most missing values: {numbers.isna().sum().to_dict()}."
        )
    return Features(numbers.dropna(), left_out, numbers.isna())
