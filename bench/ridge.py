"""Time `train --ridge` beside scikit-learn's KernelRidge, and alone where that cannot fit."""

import json
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from sklearn.kernel_ridge import KernelRidge

from arrays import Array, load
from cases import Case
from contenders import Finished, execute
from harness import build, chosen_cases, files, interleave, options, workspace
from results import OURS

RIDGE, MEMORY = 0.1, 2 << 30
PEER, MOST_PEER_ROWS = "scikit-learn", 15000  # it holds several n x n matrices


def train(binary: Path, case: Case, work: Path) -> Finished:
    return execute(
        *(binary, "train", work / "train", "--task", "regress", "--scale", "none"),
        *("--ridge", str(RIDGE), "--kernel", f"gaussian,rate={case.rate}"),
        *("--memory", str(MEMORY), "--json", "--quiet", "-o", work / "model.kw"),
    )


def kernwright(binary: Path, case: Case, work: Path) -> tuple[float, Array]:
    """The seconds of the fit, and the predictions for the test rows."""
    seconds = json.loads(train(binary, case, work).output)["seconds"]["fit"]
    predicted = execute(binary, "predict", work / "model.kw", work / "test", "--json", "--quiet")
    return seconds, np.array(json.loads(predicted.output)["values"])


def peer(case: Case, work: Path) -> tuple[float, Array]:
    """The same, on centred targets."""
    x, y = load(case, work / "train", "float64")
    start = time.perf_counter()
    model = KernelRidge(alpha=RIDGE, kernel="rbf", gamma=case.rate).fit(x, y - y.mean())
    seconds = time.perf_counter() - start
    return seconds, model.predict(load(case, work / "test", "float64")[0]) + y.mean()


def race(binary: Path, case: Case, work: Path, repeats: int) -> None:
    contenders = {OURS: partial(kernwright, binary, case, work), PEER: partial(peer, case, work)}
    runs = interleave(contenders, repeats)
    ours, theirs = (median(seconds for seconds, _ in runs[name]) for name in (OURS, PEER))
    gap = np.abs(runs[OURS][0][1] - runs[PEER][0][1]).max()
    print(f"{case.name}: {ours:.2f} s, {PEER} {theirs:.2f} s; predictions differ by {gap:.1e}")
    if gap > 1e-6:
        sys.exit("the answers differ")


def alone(binary: Path, case: Case, work: Path) -> None:
    run = train(binary, case, work)
    fit = json.loads(run.output)
    print(
        f"{case.name}: {fit['seconds']['fit']:.1f} s and {run.peak_bytes / 1e6:.0f} MB,"
        f" {fit['iterations']} iterations to a residual of {fit['residual']:.1e}",
        flush=True,
    )


def main() -> None:
    # The largest goes first, since a child's peak memory starts from ours.
    args = options(__doc__, ["heights100k", "heights10k"]).parse_args()
    cases = chosen_cases(args)
    with workspace(args.keep) as folder:
        binary = build("kernwright", folder)
        for case in cases:
            work = files(case, args, folder)
            if case.rows <= MOST_PEER_ROWS:
                race(binary, case, work, args.repeats)
            else:
                alone(binary, case, work)


if __name__ == "__main__":
    main()
