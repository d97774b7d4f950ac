"""Fit and score a linear case with LIBLINEAR, through scikit-learn, and print a Run as JSON.

LIBLINEAR regularises the bias, so it solves another problem, and by a looser rule. The
objective is the negative of our primal's at its weights, which our dual's cannot be below.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from arrays import load, score
from cases import CASES, Case


def main(case: Case, work: Path) -> None:
    # It works in float64, and takes dense rows fastest as they are.
    x, y = load(case, work / "train", "float64")
    x_test, y_test = load(case, work / "test", "float64")
    warnings.simplefilter("ignore", ConvergenceWarning)  # it may stop at its 1,000 passes
    model = LinearSVC(C=case.cost, loss="hinge", random_state=0)
    model.fit(x[:200], y[:200]).predict(x[:5000])  # loads libraries and starts threads

    start = time.perf_counter()
    model.fit(x, y)
    fitted = time.perf_counter()
    predicted = model.predict(x_test)
    end = time.perf_counter()
    losses = np.maximum(1 - y * model.decision_function(x), 0)
    primal = float(np.sum(model.coef_**2) / 2 + case.cost * losses.sum())
    run = {"fit": fitted - start, "predict": end - fitted, "score": score(case, predicted, y_test)}
    print(json.dumps({**run, "objective": -primal}))


if __name__ == "__main__":
    main(CASES[sys.argv[1]], Path(sys.argv[2]))
