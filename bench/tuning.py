"""Time the paper's elevators table beside oneDAL's depth-0 column, and check the scores.

Kernwright does four depths, ten rates and five folds. oneDAL, which has no layers, does a
quarter of that. docs/performance.md says what it needs.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from sklearnex.svm import SVR

from arrays import Array
from cases import EPSILON
from contenders import CACHE_MB, execute
from harness import add_slow_option, build, interleave, options, workspace
from results import OURS

# oneDAL may stop before it reaches the tolerance.
AGREEMENT = 0.0003
DTYPES = {"onedal32": "float32", "onedal64": "float64"}


@dataclass(frozen=True)
class Column:
    """The mean RMSE at depth 0 for each rate, and what all the fits took."""

    scores: list[float]
    fits: int
    seconds: float


def kernwright(binary: Path, work: Path, rates: range) -> Column:
    """Time the command by its own clock, which leaves out reading."""
    output = execute(
        *(binary, "tune", work / "table.csv", "--fold-file", work / "folds", "--task", "regress"),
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
    parser = options(__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("KERNWRIGHT_DATA"))
    parser.add_argument("--peers", nargs="+", choices=DTYPES, default=DTYPES)
    add_slow_option(parser)
    args = parser.parse_args()
    if not (args.data and (args.data / "paper").is_dir()):
        sys.exit("set KERNWRIGHT_DATA, or pass --data, to a folder that holds paper/")
    paper, rates = args.data / "paper", range(-8, 2)
    table = np.loadtxt(paper / "elevators.csv.gz", delimiter=",", skiprows=1, max_rows=args.rows)
    folds = np.loadtxt(paper / "elevators.folds", max_rows=args.rows)

    with workspace(args.keep) as work:
        np.savetxt(work / "table.csv", table, delimiter=",")
        np.savetxt(work / "folds", folds, "%d")
        contenders: dict[str, Callable[[], Column]] = {
            OURS: partial(kernwright, build("kernwright", work), work, rates),
            **{
                f"oneDAL {DTYPES[p]}": partial(onedal, table, folds, rates, DTYPES[p])
                for p in args.peers
            },
        }
        runs = interleave(
            contenders, args.repeats, lambda name, r: name != OURS and r[name].seconds > args.slow
        )
    columns = {
        name: replace(each[0], seconds=median(run.seconds for run in each))
        for name, each in runs.items()
    }
    ours, *peers = columns.values()
    print(f"{'log2 rate':<10}", *(f"{name:>16}" for name in columns))
    for i, rate in enumerate(rates):
        print(f"{rate:<10}", *(f"{column.scores[i]:16.5f}" for column in columns.values()))
    print(f"{'fits':<10}", *(f"{column.fits:16}" for column in columns.values()))
    print(f"{'seconds':<10}", *(f"{column.seconds:16.1f}" for column in columns.values()))
    print(f"{'runs':<10}", *(f"{len(each):16}" for each in runs.values()))
    print(f"best peer / ours: {min(peer.seconds for peer in peers) / ours.seconds:.2f}x")

    worst = max(np.abs(np.subtract(peer.scores, ours.scores)).max() for peer in peers)
    if worst > AGREEMENT:
        sys.exit(f"The answers differ, by up to {worst:.2g}.")
    print(f"The answers agree, within {worst:.2g}.")


if __name__ == "__main__":
    main()
