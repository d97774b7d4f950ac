"""Fit and score one case with scikit-learn-intelex, and print a Run as JSON."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_svmlight_file
from sklearnex.svm import SVC, SVR

from cases import CASES, EPSILON, Case
from contenders import CACHE_MB

Array = NDArray[np.float64]


def load(case: Case, path: Path, dtype: str) -> tuple[Array, Array]:
    """Read a prepared file as dense rows."""
    if case.images:
        x = np.fromfile(f"{path}.images", np.uint8, offset=16).reshape(-1, case.columns) / 255
        y = np.fromfile(f"{path}.labels", np.uint8, offset=8)
    else:
        sparse, y = load_svmlight_file(str(path), n_features=case.columns)
        x = sparse.toarray()
    return x.astype(dtype), y.astype(dtype)


def main(case: Case, dtype: str, work: Path) -> None:
    x, y = load(case, work / "train", dtype)
    x_test, y_test = load(case, work / "test", dtype)
    settings = {"gamma": case.rate, "C": case.cost, "tol": 0.001, "cache_size": CACHE_MB}
    model = SVR(epsilon=EPSILON, **settings) if case.regression else SVC(**settings)
    model.fit(x[:200], y[:200]).predict(x_test[:10])  # loads libraries and starts threads

    start = time.perf_counter()
    model.fit(x, y)
    fitted = time.perf_counter()
    predicted = model.predict(x_test)
    end = time.perf_counter()
    if not hasattr(model, "_onedal_estimator"):
        sys.exit("scikit-learn-intelex fell back to scikit-learn")

    if case.regression:
        score = np.sqrt(np.mean((predicted - y_test) ** 2))
    else:
        score = np.mean(predicted == y_test)
    print(json.dumps({"fit": fitted - start, "predict": end - fitted, "score": float(score)}))


if __name__ == "__main__":
    main(CASES[sys.argv[1]], sys.argv[2], Path(sys.argv[3]))
