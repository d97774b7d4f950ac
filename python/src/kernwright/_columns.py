"""One column of a data frame or an array, as the worker takes it: numbers, or coded cells."""

import datetime
import decimal
import math
import numbers
import sys
import uuid
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._message import Value

if TYPE_CHECKING:
    import pandas as pd

Cell: TypeAlias = str | bool | int | float | None
Column: TypeAlias = dict[str, Value]

_EXACT_INTEGERS = 2**53  # below which a float64 holds every one
_DAY = np.timedelta64(1, "D")


def of_series(series: "pd.Series") -> Column:
    """Convert a column of pandas."""
    import pandas as pd

    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return of_array(series.to_numpy())
    if isinstance(dtype, pd.CategoricalDtype):
        return _coded([_category(value) for value in dtype.categories], series.cat.codes)
    if isinstance(dtype, pd.PeriodDtype):
        return of_series(series.dt.to_timestamp())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return of_series(series.dt.tz_convert(None))
    if isinstance(dtype, pd.StringDtype):
        codes, texts = series.factorize()
        return _coded(texts.tolist(), codes)
    if dtype.kind == "f":
        width = getattr(dtype, "numpy_dtype", np.float64)
        return of_array(series.to_numpy(dtype=width, na_value=np.nan))
    return of_array(series.astype(object).to_numpy())


def of_array(values: NDArray[Any]) -> Column:
    """Convert a column of NumPy, or several if they are `plain numbers <are_plain_numbers>`."""
    kind = values.dtype.kind
    if are_plain_numbers(values):
        is_float32 = values.dtype.type is np.float32
        return {"numbers": values if is_float32 else values.astype(np.float64, copy=False)}
    if kind == "m":
        tick = np.ones((), dtype=values.dtype)
        return {"numbers": values / _DAY, "per_day": float(_DAY / tick)}
    if kind == "O":
        return _of_objects(values)
    distinct, codes = np.unique(values, return_inverse=True)
    cells = _dates(distinct) if kind == "M" else [cell(value) for value in distinct]
    return _coded(cells, codes)


def are_plain_numbers(values: NDArray[Any]) -> bool:
    """Tell whether floats hold these values exactly."""
    if values.dtype.kind in "iu":
        return int(values.min()) > -_EXACT_INTEGERS and int(values.max()) < _EXACT_INTEGERS
    return values.dtype.kind == "f"


def holds_lists(values: "NDArray[Any] | pd.Series") -> bool:
    """Tell whether any cell of a column is a list."""
    return values.dtype.kind == "O" and any(map(_is_list, values))


def blank(rows: int) -> Column:
    """Return a column whose cells are all missing."""
    return _coded([], np.full(rows, -1))


def _coded(cells: list[Cell], codes: NDArray[Any]) -> Column:
    return {"cells": cells, "codes": np.asarray(codes, dtype=np.int32)}


def _of_objects(values: NDArray[np.object_]) -> Column:
    first = next((value for value in values if _is_list(value) or cell(value) is not None), None)
    if _is_list(first):
        return _of_lists(values, np.asarray(first))
    cells = [value if type(value) is str else cell(value) for value in values]
    code_of: dict[tuple[type, Cell], int] = {}  # with the type, as True equals 1
    codes = [code_of.setdefault((type(one), one), len(code_of)) for one in cells]
    return _coded([one for _, one in code_of], np.array(codes))


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _of_lists(values: NDArray[np.object_], first: NDArray[Any]) -> Column:
    rule = "lists must hold numbers, and be equally long"
    if first.ndim != 1 or first.size == 0 or first.dtype.kind in "US":
        raise TypeError(rule)
    width = np.float32 if first.dtype == np.float32 else np.float64
    table = np.full((len(values), len(first)), np.nan, dtype=width)
    for i, value in enumerate(values):
        if _is_list(value) and len(value) == len(first):
            table[i] = value
        elif _is_list(value) or cell(value) is not None:
            raise TypeError(rule)
    return {"numbers": table}


def _category(value: object) -> Cell:
    """Convert a category, which may be of any type, such as the intervals of ``pandas.cut``."""
    try:
        return cell(value)
    except TypeError:
        return str(value)


def cell(value: object) -> Cell:
    """Convert one value. A date becomes its ISO text in UTC, and a duration its days."""
    pandas = sys.modules.get("pandas")
    if value is None or (pandas and (value is pandas.NA or value is pandas.NaT)):
        return None
    match value:
        case str() | uuid.UUID():
            return str(value)
        case bytes():
            return value.decode()
        case bool() | np.bool_():
            return bool(value)
        case datetime.timedelta() | np.timedelta64():
            return _number(float(np.timedelta64(value) / _DAY))
        case datetime.time():
            midnight = datetime.datetime.min
            return cell(datetime.datetime.combine(midnight, value, tzinfo=None) - midnight)
        case datetime.datetime() if value.tzinfo:
            return cell(value.astimezone(datetime.timezone.utc).replace(tzinfo=None))
        case datetime.date() | np.datetime64():
            return _dates(np.array([np.datetime64(value)]))[0]
        case numbers.Integral():
            return int(value)
        case decimal.Decimal() if value.is_finite() and value == value.to_integral_value():
            return int(value)
        case np.floating() if value.dtype == np.float32:
            return _number(float(str(value)))  # its shortest decimal
        case numbers.Real() | decimal.Decimal():
            return _number(float(value))
    raise TypeError(
        "each argument must be a string, a number, a boolean, a date or a duration, "
        f"not {type(value).__name__!r}"
    )


def _number(x: float) -> Cell:
    """Leave an infinity, which JSON lacks, for the worker to refuse as text."""
    if math.isnan(x):
        return None
    return x if math.isfinite(x) else str(x)


def _dates(values: NDArray[np.datetime64]) -> list[Cell]:
    texts = np.datetime_as_string(values, unit="auto").tolist()
    return [None if text == "NaT" else text for text in texts]
