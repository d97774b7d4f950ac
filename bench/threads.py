"""Find how much of a fit can be shared among threads, and time two threads against one.

The shares come from the call stacks of a fit on one thread, which Linux's perf samples. They
hold on a busy machine too. The speed-ups that they imply leave out the costs of waking threads,
of uneven tasks and of memory's bandwidth, so the measured one stands beside them.
"""

import json
import shlex
import shutil
import sys
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from cases import Case
from contenders import CACHE_MB, execute, kernwright_train
from harness import build, files, interleave, named_cases, options, workspace

MEMORY = CACHE_MB << 20
SAMPLES_A_SECOND = 2000

# Frames: the fit, a parallel loop of two or more calls, and such a call that is one of a few tasks.
FIT, LOOP, TASK = "kernwright/svm.Train", "par.(*loop).work", "par.(*Pool).Do.func"


@dataclass(frozen=True)
class Shares:
    """The parts of one thread's time, which add up to 1."""

    alone: float = 0  # while any other thread would be idle
    overlapped: float = 0  # on one thread, beside the next part
    beside: float = 0  # spread over threads, beside the last part
    spread: float = 0  # over threads, with nothing beside it

    def speed_up(self, cores: int) -> float:
        """Amdahl's law, where an overlap lasts at least as long as its serial side."""
        overlap = max(self.overlapped, (self.overlapped + self.beside) / cores)
        return 1 / (self.alone + overlap + self.spread / cores)


def part_of(stack: list[str]) -> str:
    """The field of Shares for a call stack, which starts from its root."""
    loops = [at for at, frame in enumerate(stack[:-1]) if LOOP in frame]
    in_task = [TASK in stack[at + 1] for at in loops]
    if not loops:
        return "alone"
    if not in_task[0]:
        return "spread"
    return "overlapped" if all(in_task) else "beside"


def profile(binary: Path, case: Case, work: Path, repeats: int) -> Shares:
    """Sample so many fits on one thread."""
    samples = work / "perf.data"
    record = ("perf", "record", "-q", "-g", "-F", str(SAMPLES_A_SECOND), "-o", str(samples))
    sampled = work / "sampled"  # stands in for the program
    sampled.write_text(f'#!/bin/sh\nexec {shlex.join([*record, str(binary)])} "$@"\n')
    sampled.chmod(0o755)
    parts: Counter[str] = Counter()
    for _ in range(repeats):
        kernwright_train(sampled, case, work, MEMORY, "--threads", "1")
        script = execute("perf", "script", "--no-inline", "-F", "ip,sym", "-i", samples).output
        stacks = (sample.splitlines()[::-1] for sample in script.split("\n\n") if FIT in sample)
        parts.update(part_of(stack) for stack in stacks)
    if not parts:
        sys.exit(f"perf found no call of {FIT} on {case.name}")
    return Shares(**{part: count / parts.total() for part, count in parts.items()})


def measure(binary: Path, case: Case, work: Path, repeats: int) -> tuple[float, bool]:
    """The speed-up on two threads, and whether every run converged to the same objective."""
    train = partial(kernwright_train, binary, case, work, MEMORY, "--threads")
    runs = interleave({threads: partial(train, threads) for threads in ("1", "2")}, repeats)
    fits = [[json.loads(run.output) for run in each] for each in runs.values()]
    one, two = (median(fit["seconds"]["fit"] for fit in each) for each in fits)
    answers = {(fit["converged"], fit["objective"]) for each in fits for fit in each}
    return one / two, answers == {(True, fits[0][0]["objective"])}


def main() -> None:
    args = options(__doc__, ["main", "kin40k"]).parse_args()
    cases = named_cases(args)
    if not shutil.which("perf"):
        sys.exit("perf is not on the PATH: install linux-perf")
    wrong: list[str] = []
    with workspace(args.keep) as folder:
        binary = build("kernwright", folder)
        print("              Share of one thread's time    Implied speed-up   Measured")
        print("              alone  overlapped  spread   16 cores   2 cores    2 cores")
        for case in cases:
            work = files(case, args, folder)
            shares = profile(binary, case, work, args.repeats)
            measured, same = measure(binary, case, work, args.repeats)
            print(
                f"{case.name:<12}{shares.alone:7.1%}{shares.overlapped:12.1%}"
                f"{shares.spread + shares.beside:8.1%}"
                f"{shares.speed_up(16):11.1f}{shares.speed_up(2):10.2f}{measured:11.2f}",
                flush=True,
            )
            if not same:
                wrong.append(case.name)
    if wrong:
        sys.exit(f"The fits do not converge to one objective on {', '.join(wrong)}.")
    print("The objectives are identical on one thread and two.")


if __name__ == "__main__":
    main()
