"""scikit-learn's checks of input, with a short way for arrays that plainly pass them.

Its own checks take longer than a small fit or the prediction of a row.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import sparray, spmatrix
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from ._message import Matrix

Floats: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = ArrayLike | sparray | spmatrix

_FLOATS = [np.float64, np.float32]  # anything else becomes the first
_SMALL = 100_000  # numbers, beyond which the long way adds little


def checked_rows(estimator: BaseEstimator, X: Rows) -> Matrix:
    """Return the rows to be predicted by a fitted estimator."""
    if "n_features_in_" not in vars(estimator):
        check_is_fitted(estimator)
    plain = _plain(estimator, X)
    if plain is not None and plain.shape[1] == estimator.n_features_in_:
        return plain
    return validate_data(estimator, X, reset=False, accept_sparse="csr", dtype=_FLOATS)


def checked_training(
    estimator: BaseEstimator, X: Rows, y: ArrayLike | None, multi_output: bool = False
) -> tuple[Matrix, NDArray[Any]]:
    """Return the rows and the target for a fit, and record the columns in the estimator."""
    plain = _plain(estimator, X)
    if plain is not None and type(y) is np.ndarray and y.shape == (len(plain),) and _is_finite(y):
        estimator.n_features_in_ = plain.shape[1]
        return plain, y
    checked: tuple[Matrix, NDArray[Any]] = validate_data(
        estimator, X, y, accept_sparse="csr", dtype=_FLOATS, multi_output=multi_output
    )
    return checked


def _plain(estimator: BaseEstimator, X: Rows) -> NDArray[Any] | None:
    """Return X as floats if it is a small matrix of finite numbers, and no names are expected."""
    if type(X) is list:
        X = np.asarray(X)
    if type(X) is not np.ndarray or "feature_names_in_" in vars(estimator):
        return None
    if X.ndim != 2 or not 0 < X.size <= _SMALL or not _is_finite(X):
        return None
    return X if X.dtype.type in _FLOATS else X.astype(np.float64)


def _is_finite(values: NDArray[Any]) -> bool:
    kind = values.dtype.kind
    return kind in "biu" or (kind == "f" and bool(np.isfinite(values).all()))
