"""Time a fit on two threads against one, and check that the model is the same."""

import json
import sys
from functools import partial
from pathlib import Path
from statistics import median

from cases import Case
from contenders import CACHE_MB, kernwright_train
from harness import build, chosen_cases, files, interleave, options, workspace


def compare(binary: Path, case: Case, work: Path, repeats: int) -> bool:
    """Print one line, and report whether every run converged to the same objective."""
    train = partial(kernwright_train, binary, case, work, CACHE_MB << 20, "--threads")
    runs = interleave({threads: partial(train, threads) for threads in ("1", "2")}, repeats)
    fits = [[json.loads(run.output) for run in each] for each in runs.values()]
    one, two = (median(fit["seconds"]["fit"] for fit in each) for each in fits)
    print(f"{case.name:<12}{one:12.3f}{two:13.3f}{one / two:7.2f}x{repeats:6}", flush=True)
    answers = {(fit["converged"], fit["objective"]) for each in fits for fit in each}
    return answers == {(True, fits[0][0]["objective"])}


def main() -> None:
    args = options(__doc__, ["elevators", "pol"]).parse_args()
    cases = chosen_cases(args)
    with workspace(args.keep) as folder:
        binary = build("kernwright", folder)
        print("              1 thread s  2 threads s   ratio  runs")
        wrong = [
            case.name
            for case in cases
            if not compare(binary, case, files(case, args, folder), args.repeats)
        ]
    if wrong:
        sys.exit(f"The fits do not converge to one objective on {', '.join(wrong)}.")
    print("The objectives are identical.")


if __name__ == "__main__":
    main()
