"""A prepared case as arrays, for the peers that run inside Python."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.datasets import load_svmlight_file

from cases import Case

Array = NDArray[np.float64]


def load(case: Case, path: Path, dtype: str) -> tuple[Array | csr_matrix, Array]:
    """Read rows and targets. The rows are dense, or CSR if the case is sparse."""
    if case.images:
        x = np.fromfile(f"{path}.images", np.uint8, offset=16).reshape(-1, case.columns) / 255
        y = np.fromfile(f"{path}.labels", np.uint8, offset=8)
    elif case.embedded:
        with np.load(f"{path}.npz") as arrays:
            x, y = arrays["x"].reshape(-1, case.columns), arrays["y"]
    else:
        sparse, y = load_svmlight_file(str(path), n_features=case.columns, zero_based=False)
        x = sparse if case.sparse else sparse.toarray()
    return x.astype(dtype), y.astype(dtype)


def score(case: Case, predicted: Array, truth: Array) -> float:
    """The RMSE or the accuracy."""
    if case.regression:
        return float(np.sqrt(np.mean((predicted - truth) ** 2)))
    return float(np.mean(predicted == truth))
