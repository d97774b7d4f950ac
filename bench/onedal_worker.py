"""Fit and score one case with scikit-learn-intelex, and print a Run as JSON."""

import json
import sys
import time
from pathlib import Path

from sklearnex.svm import SVC, SVR

from arrays import load, score
from cases import CASES, EPSILON, Case
from contenders import CACHE_MB


def main(case: Case, dtype: str, work: Path) -> None:
    x, y = load(case, work / "train", dtype)
    x_test, y_test = load(case, work / "test", dtype)
    kernel = {"gamma": case.rate} if case.rate else {"kernel": "linear"}
    settings = {"C": case.cost, "tol": 0.001, "cache_size": CACHE_MB, **kernel}
    model = SVR(epsilon=EPSILON, **settings) if case.regression else SVC(**settings)
    model.fit(x[:200], y[:200]).predict(x_test[:10])  # loads libraries and starts threads

    start = time.perf_counter()
    model.fit(x, y)
    fitted = time.perf_counter()
    predicted = model.predict(x_test)
    end = time.perf_counter()
    if not hasattr(model, "_onedal_estimator"):
        sys.exit("scikit-learn-intelex fell back to scikit-learn")
    run = {"fit": fitted - start, "predict": end - fitted, "score": score(case, predicted, y_test)}
    print(json.dumps(run))


if __name__ == "__main__":
    main(CASES[sys.argv[1]], sys.argv[2], Path(sys.argv[3]))
