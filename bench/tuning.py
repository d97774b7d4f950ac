"""Time the paper's elevators table beside oneDAL's depth-0 column, and check the scores.

Kernwright does four depths, ten rates and five folds. oneDAL, which has no layers, does a
quarter of that. docs/performance.md says what it needs.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearnex.svm import SVR

from cases import EPSILON
from contenders import CACHE_MB, HERE, execute
from onedal_worker import Array

# oneDAL may stop before it reaches the tolerance.
AGREEMENT = 0.0003


@dataclass(frozen=True)
class Column:
    """The mean RMSE at depth 0 for each rate, and what all the fits took."""

    scores: list[float]
    fits: int
    seconds: float


def kernwright(table: Array, folds: Array, rates: range) -> Column:
    """Time the command by its own clock, which leaves out reading."""
    with tempfile.TemporaryDirectory() as folder:
        binary, rows, fold_file = (Path(folder) / name for name in ("kernwright", "rows", "folds"))
        np.savetxt(rows, table, delimiter=",")
        np.savetxt(fold_file, folds, "%d")
        execute("go", "build", "-C", HERE.parent, "-o", binary, "./cmd/kernwright")
        output = execute(
            *(binary, "tune", rows, "--fold-file", fold_file, "--task", "regress"),
            *("--depths", "0:3", f"--log2-rate={rates[0]}:{rates[-1]}", "--scale", "none"),
            *("--cost", "1", "--epsilon", str(EPSILON), "--memory", str(CACHE_MB << 20)),
            *("--json", "--quiet"),
        ).output
    result = json.loads(output)
    if not all(cell["converged"] for cell in result["cells"]):
        sys.exit("kernwright did not converge")
    scores = [cell["mean"] for cell in result["cells"] if cell["depth"] == 0]
    return Column(scores, result["fits"], result["seconds"]["search"])


def onedal(table: Array, folds: Array, rates: range, dtype: str) -> Column:
    """Time the fits and their predictions."""
    x, y = table[:, :-1].astype(dtype), table[:, -1].astype(dtype)
    masks = [folds == fold for fold in np.unique(folds)]
    parts = [(x[~held], y[~held], x[held], y[held]) for held in masks]
    SVR().fit(x[:200], y[:200]).predict(x[:10])  # loads libraries and starts threads
    scores, start = [], time.perf_counter()
    for rate in rates:
        errors = []
        for x_train, y_train, x_test, y_test in parts:
            model = SVR(gamma=2.0**rate, C=1, epsilon=EPSILON, tol=0.001, cache_size=CACHE_MB)
            predicted = model.fit(x_train, y_train).predict(x_test)
            errors.append(np.sqrt(np.mean((predicted - y_test) ** 2)))
            if not hasattr(model, "_onedal_estimator"):
                sys.exit("scikit-learn-intelex fell back to scikit-learn")
        scores.append(float(np.mean(errors)))
    return Column(scores, len(rates) * len(parts), time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("KERNWRIGHT_DATA"))
    parser.add_argument("--rows", type=int, help="take only the first so many, for a quick try")
    args = parser.parse_args()
    if not (args.data and (args.data / "paper").is_dir()):
        sys.exit("set KERNWRIGHT_DATA, or pass --data, to a folder that holds paper/")
    paper, rates = args.data / "paper", range(-8, 2)
    table = np.loadtxt(paper / "elevators.csv.gz", delimiter=",", skiprows=1, max_rows=args.rows)
    folds = np.loadtxt(paper / "elevators.folds", max_rows=args.rows)

    ours = kernwright(table, folds, rates)
    peers = {f"oneDAL {t}": onedal(table, folds, rates, t) for t in ("float32", "float64")}
    columns = {"Kernwright": ours, **peers}
    print(f"{'log2 rate':<10}", *(f"{name:>16}" for name in columns))
    for i, rate in enumerate(rates):
        print(f"{rate:<10}", *(f"{column.scores[i]:16.5f}" for column in columns.values()))
    print(f"{'fits':<10}", *(f"{column.fits:16}" for column in columns.values()))
    print(f"{'seconds':<10}", *(f"{column.seconds:16.1f}" for column in columns.values()))
    print(f"best peer / ours: {min(peer.seconds for peer in peers.values()) / ours.seconds:.2f}x")

    worst = max(np.abs(np.subtract(peer.scores, ours.scores)).max() for peer in peers.values())
    if worst > AGREEMENT:
        sys.exit(f"The answers differ, by up to {worst:.2g}.")
    print(f"The answers agree, within {worst:.2g}.")


if __name__ == "__main__":
    main()
