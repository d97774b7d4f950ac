"""Time the Python package: against the command on large cases, and scikit-learn on small ones.

Run it with a Python in which the package is installed. The estimators have their default cache
and threads, and their clock includes the checks of input and the pipes to the worker.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import sklearn.kernel_ridge
import sklearn.svm
from sklearn.datasets import load_iris

import contenders
import kernwright
from arrays import load, score
from cases import EPSILON, Case
from harness import files, interleave, named_cases, options, workspace
from kernwright._program import program
from results import PHASES, Run

SMALL_CALLS = 300


def compare_with_go(case: Case, work: Path, repeats: int) -> None:
    """Print one line: the seconds of the command and of Python, and the share of speed kept."""
    dtype = "float32" if case.embedded else "float64"
    x, y = load(case, work / "train", dtype)
    x_test, y_test = load(case, work / "test", dtype)

    def python() -> Run:
        model = kernwright.svm.SVR(epsilon=EPSILON) if case.regression else kernwright.svm.SVC()
        model.set_params(C=case.cost, kernel="rbf" if case.rate else "linear", gamma=case.rate or 1)
        start = time.perf_counter()
        model.fit(x, y)
        fitted = time.perf_counter()
        predicted = model.predict(x_test)
        return Run(fitted - start, time.perf_counter() - fitted, score(case, predicted, y_test))

    def go() -> Run:
        return contenders.kernwright(program(), case, work)

    runs = interleave({"go": go, "python": python}, repeats).values()
    line = f"{case.name:<18}"
    for phase in PHASES:
        in_go, in_python = (median(run.seconds(phase) for run in each) for each in runs)
        line += f"{in_go:10.3f}{in_python:9.3f}{in_go / in_python:6.0%}"
    print(line + "".join(f"{each[0].score:10.4f}" for each in runs), flush=True)


def seconds(call: Callable[[], object]) -> float:
    """The median of a run of calls."""
    times = []
    for _ in range(SMALL_CALLS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times)


def compare_small(repeats: int) -> None:
    """Print the microseconds of a fit of 150 rows, and of the prediction of one."""
    x, y = load_iris(return_X_y=True)
    pairs = [
        (getattr(kernwright.svm, name)(), getattr(sklearn.svm, name)())
        for name in kernwright.svm.__all__
    ]
    their_ridge = sklearn.kernel_ridge.KernelRidge(kernel="rbf")
    pairs.append((kernwright.KernelRidge(kernel="rbf"), their_ridge))
    for ours, theirs in pairs:
        line = f"{type(ours).__name__:<18}"
        for method, arguments in (("fit", (x, y)), ("predict", (x[:1],))):
            calls = {
                name: partial(seconds, partial(getattr(estimator, method), *arguments))
                for name, estimator in (("ours", ours), ("theirs", theirs))
            }
            line += "".join(f"{1e6 * median(t):14.0f}" for t in interleave(calls, repeats).values())
        print(line, flush=True)


def main() -> None:
    args = options(__doc__, ["main"]).parse_args()
    cases = named_cases(args)
    print("microseconds                 fit  scikit-learn       predict  scikit-learn")
    compare_small(args.repeats)
    print("\nseconds            fit in Go   Python  kept   predict   Python  kept   the two scores")
    with workspace(args.keep) as folder:
        for case in cases:
            compare_with_go(case, files(case, args, folder), args.repeats)


if __name__ == "__main__":
    main()
