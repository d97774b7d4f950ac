"""Time the whole svm-train command, reading included, beside LIBSVM's at the same -m.

It needs what run.py needs, and fails if the objectives differ.
"""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path
from statistics import median

from cases import CASES, EPSILON, Case, prepare
from contenders import HERE, Finished, execute, peer
from run import DEFAULT_CASES, SLOW_SECONDS, check_needs

# A run of a few milliseconds is mostly noise, so it is repeated until it has taken this long.
ENOUGH_SECONDS = 2


def race(programs: list[Path], arguments: list[str | Path], repeats: int) -> list[list[Finished]]:
    """Interleave the runs. A very slow program runs once."""
    runs: list[list[Finished]] = [[] for _ in programs]
    while (
        len(runs[0]) < repeats or sum(run.seconds for each in runs for run in each) < ENOUGH_SECONDS
    ):
        for program, each in zip(programs, runs, strict=True):
            if not each or program == programs[0] or each[0].seconds < SLOW_SECONDS:
                each.append(execute(program, *arguments))
    return runs


def objective(run: Finished) -> float:
    return sum(map(float, re.findall(r"obj = (\S+),", run.output)))


def compare(ours: Path, case: Case, cache: int, work: Path, repeats: int) -> bool:
    """Print one line, and report whether the two agree."""
    task = ["-s", "3", "-p", str(EPSILON)] if case.regression else []
    settings = ["-g", str(case.rate), "-c", str(case.cost), "-m", str(cache)]
    runs = race(
        [ours, peer("svm-train")], [*task, *settings, work / "train", work / "model"], repeats
    )
    a, b = (median(run.seconds for run in each) for each in runs)
    peaks = "".join(f"{each[0].peak_bytes / 1e6:11.0f}" for each in runs)
    print(f"{case.name:<12}{cache:6}{a:11.4f}{b:11.4f}{b / a:7.2f}x{peaks}", flush=True)
    return abs(objective(runs[0][0]) / objective(runs[1][0]) - 1) < 1e-4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cases", nargs="*", choices=CASES, default=["heart_scale", *DEFAULT_CASES]
    )
    parser.add_argument("--caches", nargs="*", type=int, default=[100, 8000], help="values of -m")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--data", type=Path, default=os.environ.get("KERNWRIGHT_DATA"))
    parser.add_argument("--fashion", type=Path, default="/usr/share/datasets/fashion-mnist")
    args = parser.parse_args()
    cases = [CASES[name] for name in args.cases]
    check_needs(cases, args.data, args.fashion)

    wrong: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        ours = work / "svm-train"
        execute("go", "build", "-C", HERE.parent, "-o", ours, "./cmd/svm-train")
        print("                -m     ours s   LIBSVM s   ratio    ours MB  LIBSVM MB")
        for case in cases:
            prepare(case, args.data, args.fashion, work)
            wrong += [
                case.name for m in args.caches if not compare(ours, case, m, work, args.repeats)
            ]
    if wrong:
        sys.exit(f"The objectives differ on {', '.join(wrong)}.")
    print("The objectives agree.")


if __name__ == "__main__":
    main()
