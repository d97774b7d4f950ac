"""Run Kernwright beside LIBSVM and oneDAL, check the answers, and print the ratios.

It installs nothing. docs/performance.md says what it needs.
"""

import argparse
import importlib.util
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from cases import CASES, Case, prepare
from contenders import HERE, Run, execute, kernwright, kernwright_train, libsvm, onedal, peer
from reading import show_reading

OURS = "Kernwright"
DEFAULT_CASES = ["elevators", "pol", "letter", "fashion20k"]
SLOW_SECONDS = 60


def race(contenders: dict[str, Callable[[], Run]], repeats: int) -> dict[str, Run]:
    """Interleave the runs and take medians. A very slow contender runs once."""
    runs: dict[str, list[Run]] = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, contender in contenders.items():
            if not runs[name] or runs[name][0].fit < SLOW_SECONDS:
                runs[name].append(contender())
    return {
        name: Run(
            median(run.fit for run in each),
            median(run.predict for run in each),
            each[0].score,
            each[0].objective,
        )
        for name, each in runs.items()
    }


def disagreements(case: Case, results: dict[str, Run]) -> list[str]:
    """Compare each peer's test score and objective with ours."""
    ours, found = results[OURS], []
    for name, run in results.items():
        # oneDAL may stop before it reaches the tolerance.
        share = 0.01 if name.startswith("oneDAL") else 0.001
        if abs(run.score - ours.score) > share * (ours.score if case.regression else 0.2):
            found.append(f"{case.name}: {name} scores {run.score}, and we {ours.score}")
        if run.objective and ours.objective and abs(ours.objective / run.objective - 1) > 1e-4:
            found.append(f"{case.name}: {name} reaches {run.objective}, and we {ours.objective}")
    return found


def show(case: Case, results: dict[str, Run]) -> None:
    score = "RMSE" if case.regression else "accuracy"
    print(f"\n{case.name:<18}{'fit s':>9}{'predict s':>11}{score:>10}{'objective':>14}")
    for name, run in results.items():
        objective = f"{run.objective:.4f}" if run.objective else ""
        print(f"  {name:<16}{run.fit:9.3f}{run.predict:11.3f}{run.score:10.5f}{objective:>14}")
    ours, peers = results[OURS], [run for name, run in results.items() if name != OURS]
    fit = min(run.fit for run in peers) / ours.fit
    predict = min(run.predict for run in peers) / ours.predict
    print(f"  {'best peer / ours':<16}{fit:8.1f}x{predict:10.1f}x")


def show_memory(binary: Path, case: Case, work: Path) -> None:
    """Train at a cap of a tenth of the float32 Gram matrix."""
    # Images are held twice: as bytes, and scaled.
    cap, data = 4 * case.rows**2 // 10, (9 if case.images else 8) * case.rows * case.columns
    if cap < 10**7:
        return  # the process alone is larger
    run = kernwright_train(binary, case, work, cap)
    fit = json.loads(run.output)["seconds"]["fit"]
    print(
        f"  at --memory {cap / 1e6:.0f}MB, with {data / 1e6:.0f} MB of data:"
        f" peak {run.peak_bytes / 1e6:.0f} MB, {run.peak_bytes / (cap + data):.2f} of their sum;"
        f" fit {fit:.2f} s"
    )


def show_depth_cost(repeats: int) -> None:
    """Time one kernel value at each depth, in many short rounds, as single ones are noisy."""
    command = ("go", "test", "-C", HERE.parent, "./internal/gram", "-run=^$", "-bench=Depth")
    times: dict[str, list[float]] = {}
    for _ in range(8 * repeats):
        output = execute(*command, "-benchtime=0.2s").output
        for depth, ns in re.findall(r"Depth/(\d).*\s(\S+) ns/value", output):
            times.setdefault(depth, []).append(float(ns))
    print("\none kernel value at 18 columns")
    for depth, each in times.items():
        print(f"  depth {depth}{median(each):8.2f} ns{median(each) / median(times['0']):7.2f}x")


def check_needs(cases: list[Case], data: Path | None, fashion: Path) -> None:
    if not shutil.which("go"):
        sys.exit("go is not on the PATH")
    if not peer("svm-train").exists() or not importlib.util.find_spec("sklearnex"):
        sys.exit("run this with the python of an environment made from bench/environment.yml")
    if any(case.images for case in cases) and not fashion.is_dir():
        sys.exit(f"{fashion} is not there: install dataset-fashion-mnist, or pass --fashion")
    if not all(case.images for case in cases) and not (data and (data / "bench").is_dir()):
        sys.exit("set KERNWRIGHT_DATA, or pass --data, to a folder that holds bench/")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="*", choices=CASES, default=DEFAULT_CASES)
    parser.add_argument("--no-reading", action="store_true", help="leave out the readers")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-libsvm", action="store_true", help="it takes hours on fashion60k")
    parser.add_argument("--data", type=Path, default=os.environ.get("KERNWRIGHT_DATA"))
    parser.add_argument("--fashion", type=Path, default="/usr/share/datasets/fashion-mnist")
    args = parser.parse_args()
    cases = [CASES[name] for name in args.cases]
    check_needs(cases, args.data, args.fashion)

    wrong: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        binary = work / "kernwright"
        execute("go", "build", "-C", HERE.parent, "-o", binary, "./cmd/kernwright")
        for case in cases:
            prepare(case, args.data, args.fashion, work)
            contenders: dict[str, Callable[[], Run]] = {
                OURS: partial(kernwright, binary, case, work),
                "oneDAL float32": partial(onedal, "float32", case, work),
                "oneDAL float64": partial(onedal, "float64", case, work),
            }
            if not args.no_libsvm:
                contenders["LIBSVM"] = partial(libsvm, case, work)
            results = race(contenders, args.repeats)
            show(case, results)
            show_memory(binary, case, work)
            sys.stdout.flush()
            wrong += disagreements(case, results)
        if not args.no_reading:
            show_reading(binary, work, args.repeats)
    show_depth_cost(args.repeats)
    if wrong:
        sys.exit("\n".join(["The answers differ.", *wrong]))
    print("\nThe answers agree.")


if __name__ == "__main__":
    main()
