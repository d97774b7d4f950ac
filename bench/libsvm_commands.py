"""Time the whole svm-train command, reading included, beside LIBSVM's at the same -m.

It needs what run.py needs, and fails if the objectives differ.
"""

import math
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from cases import DEFAULT_CASES, EPSILON, Case
from contenders import Finished, execute, libsvm_objective, peer, same_objective
from harness import add_slow_option, build, chosen_cases, files, interleave, options, workspace
from results import OURS

# A run of a few milliseconds is mostly noise, so it is repeated until it has taken this long.
ENOUGH_SECONDS = 2


def arguments(case: Case, cache: int, work: Path) -> list[str | Path]:
    task = ["-s", "3", "-p", str(EPSILON)] if case.regression else []
    kernel = ["-g", str(case.rate)] if case.rate else ["-t", "0"]
    return [*task, *kernel, "-c", str(case.cost), "-m", str(cache), work / "train", work / "model"]


def race(ours: Path, given: list[str | Path], repeats: int, slow: float) -> list[list[Finished]]:
    """Our runs and LIBSVM's, which runs once if it is slow."""
    contenders: dict[str, Callable[[], Finished]] = {
        OURS: partial(execute, ours, *given),
        "LIBSVM": partial(execute, peer("svm-train"), *given),
    }
    runs = interleave(contenders, repeats, lambda name, r: name != OURS and r[name].seconds > slow)
    seconds = sum(run.seconds for each in runs.values() for run in each)
    if seconds < ENOUGH_SECONDS:
        runs = interleave(contenders, math.ceil(repeats * ENOUGH_SECONDS / seconds))
    return list(runs.values())


def show(case: Case, cache: int, runs: list[list[Finished]]) -> None:
    a, b = (median(run.seconds for run in each) for each in runs)
    peaks = "".join(f"{each[0].peak_bytes / 1e6:11.0f}" for each in runs)
    counts = ", ".join(str(len(each)) for each in runs)
    print(f"{case.name:<12}{cache:6}{a:11.4f}{b:11.4f}{b / a:7.2f}x{peaks}{counts:>11}", flush=True)


def main() -> None:
    parser = options(__doc__, ["heart_scale", *DEFAULT_CASES])
    parser.add_argument("--caches", nargs="*", type=int, default=[100, 8000], help="values of -m")
    add_slow_option(parser)
    args = parser.parse_args()
    cases = chosen_cases(args)

    wrong: list[str] = []
    with workspace(args.keep) as folder:
        ours = build("svm-train", folder)
        print("                -m     ours s   LIBSVM s   ratio    ours MB  LIBSVM MB       runs")
        for case in cases:
            work = files(case, args, folder)
            for cache in args.caches:
                runs = race(ours, arguments(case, cache, work), args.repeats, args.slow)
                show(case, cache, runs)
                a, b = (libsvm_objective(each[0].output) for each in runs)
                if not same_objective(a, b):
                    wrong.append(f"{case.name}: LIBSVM reaches {b}, and we {a}")
    if wrong:
        sys.exit("\n".join(["The objectives differ.", *wrong]))
    print("The objectives agree.")


if __name__ == "__main__":
    main()
