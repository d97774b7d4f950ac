"""Raw rows, as the worker takes them: a data frame, an array or a sparse matrix."""

import numbers
import sys
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from . import _columns
from ._message import Request, Value, matrix

if TYPE_CHECKING:
    import pandas as pd

Rows: TypeAlias = "ArrayLike | pd.DataFrame | scipy.sparse.sparray | scipy.sparse.spmatrix"
Columns: TypeAlias = str | int | Iterable[str | int] | None


class Table:
    """The rows of the argument ``name``."""

    def __init__(self, X: Rows, name: str = "X") -> None:
        self.name = name
        self._data = _checked(X, name)
        self._is_frame = _is_frame(self._data)
        self.rows, self.width = self._data.shape
        if self.rows == 0 or self.width == 0:
            raise ValueError(f"{name} is empty: its shape is {self._data.shape}")
        self.names: list[str] | None = None
        if self._is_frame and any(isinstance(label, str) for label in self._data.columns):
            self.names = [str(label) for label in self._data.columns]

    @cached_property
    def titles(self) -> list[str]:
        """What the worker calls the columns: by name, or else by position from 1."""
        return self.names or [str(j + 1) for j in range(self.width)]

    def title_of(self, column: str | int | None) -> str:
        """Return the title of a column, or "" for None. An integer is a position from 0."""
        if column is None:
            return ""
        if scipy.sparse.issparse(self._data):
            raise ValueError(f"a sparse matrix has no columns to choose from, such as {column!r}")
        if isinstance(column, str):
            return column
        if isinstance(column, bool) or not isinstance(column, numbers.Integral):
            raise TypeError(f"a column is a name or a position, not {column!r}")
        if not -self.width <= column < self.width:
            raise ValueError(f"{self.name} has {self.width} columns, and none at {column}")
        if self.names is None and self._has_lists:  # the worker would count each of their elements
            raise ValueError(f"{self.name} has lists, so name its columns to choose among them")
        return self.titles[column]

    @cached_property
    def _has_lists(self) -> bool:
        cells = self._data.iloc if self._is_frame else self._data
        return any(_columns.holds_lists(cells[:, j]) for j in range(self.width))

    def _titles_of(self, columns: Columns) -> list[str]:
        if isinstance(columns, Iterable) and not isinstance(columns, str):
            return [self.title_of(column) for column in columns]
        return [] if columns is None else [self.title_of(columns)]

    def choices(self, ignore: Columns, keep: Columns, categorical: Columns) -> dict[str, list[str]]:
        """Return the uses of the columns. One of pandas' type ``category`` needs no mention."""
        typed = []
        if self._is_frame:
            typed = [j for j, dtype in enumerate(self._data.dtypes) if dtype.name == "category"]
        return {
            "ignore": self._titles_of(ignore),
            "keep": self._titles_of(keep),
            "categorical": self._titles_of(categorical) + self._titles_of(typed),
        }

    def request(self, spare: Collection[str] = (), weights: ArrayLike | None = None) -> Request:
        """Return the rows. The columns whose titles are ``spare`` may hold anything."""
        request: dict[str, Value] = {"name": self.name, "rows": self.rows}
        if weights is not None:
            request["weights"] = np.asarray(weights, dtype=np.float64)
        if scipy.sparse.issparse(self._data):
            return request | {"matrix": matrix(self._data)}
        if not self._is_frame and _columns.are_plain_numbers(self._data):
            return request | {"columns": [_columns.of_array(self._data)]}
        columns = [self._column(j, title, spare) for j, title in enumerate(self.titles)]
        return request | {"columns": columns, "header": self.names is not None}

    def _column(self, j: int, title: str, spare: Collection[str]) -> Request:
        try:
            if self._is_frame:
                column = _columns.of_series(self._data.iloc[:, j])
            else:
                column = _columns.of_array(self._data[:, j])
        except (TypeError, ValueError) as error:
            if title not in spare:
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(f'{self.name}: column "{title}": {error}') from None
            column = _columns.blank(self.rows)
        return column | {"name": title if self.names else ""}


def _is_frame(X: object) -> bool:
    pandas = sys.modules.get("pandas")  # which whoever made a frame has imported
    return pandas is not None and isinstance(X, pandas.DataFrame)


def _checked(X: Rows, name: str) -> Any:  # noqa: ANN401
    """Return a frame, a CSR matrix of floats, or an array whose cells keep their types."""
    if hasattr(X, "to_pandas"):  # as Polars and Arrow have
        X = X.to_pandas()
    if _is_frame(X):
        return X
    if scipy.sparse.issparse(X):
        return check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32], input_name=name)
    if isinstance(X, np.ma.MaskedArray):
        X = np.array(X.tolist(), dtype=object)
    array = check_array(X, dtype=None, ensure_all_finite=False, input_name=name)
    if isinstance(X, list | tuple) and array.dtype.kind == "U":  # NumPy made text of any numbers
        return np.array(X, dtype=object)
    return array.astype(np.uint8) if array.dtype == bool else array
