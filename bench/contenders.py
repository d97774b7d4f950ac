"""One run of each contender on a prepared case."""

import json
import math
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from cases import EPSILON, Case

HERE = Path(__file__).resolve().parent
CACHE_MB = 8000


@dataclass(frozen=True)
class Run:
    """Seconds from parsed rows to a model, and to predictions; and the answers."""

    fit: float
    predict: float
    score: float
    objective: float | None = None


@dataclass(frozen=True)
class Finished:
    """What a command printed, and what it took."""

    output: str
    seconds: float
    peak_bytes: int


def execute(*command: str | Path) -> Finished:
    """Run a command, and end the benchmark if it fails."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Finished(output, time.perf_counter() - start, usage.ru_maxrss * unit)


def kernwright_data(case: Case, path: Path) -> list[str]:
    """The arguments that name a data file."""
    if case.images:
        return [f"{path}.images", "--labels", f"{path}.labels"]
    return [str(path)]


def kernwright_train(binary: Path, case: Case, work: Path, memory: int) -> Finished:
    """Train work/model.kw."""
    task = ["regress", "--epsilon", str(EPSILON)] if case.regression else ["classify"]
    return execute(
        binary,
        "train",
        *kernwright_data(case, work / "train"),
        *("--kernel", f"gaussian,rate={case.rate}", "--cost", str(case.cost)),
        *("--task", *task, "--scale", "auto" if case.images else "none"),
        *("--memory", str(memory), "--json", "--quiet", "-o", work / "model.kw"),
    )


def kernwright(binary: Path, case: Case, work: Path) -> Run:
    """Time the command by its own clock, which leaves out reading."""
    fit = json.loads(kernwright_train(binary, case, work, CACHE_MB << 20).output)
    if not fit["converged"]:
        sys.exit(f"{case.name}: kernwright did not converge")
    test = kernwright_data(case, work / "test")
    scores = json.loads(execute(binary, "eval", work / "model.kw", *test, "--json").output)
    score = scores["rmse" if case.regression else "accuracy"]
    return Run(fit["seconds"]["fit"], scores["seconds"]["predict"], score, fit["objective"])


def libsvm(case: Case, work: Path) -> Run:
    """Time the commands, less a run that only reads the same file."""
    svm_train, model = peer("svm-train"), work / "model.txt"

    def reading(path: Path) -> float:
        # Every target lies within this tube, so the solver takes no step.
        return execute(svm_train, "-q", "-s", "3", "-p", "1e30", path, os.devnull).seconds

    task = ["-s", "3", "-p", str(EPSILON)] if case.regression else []
    settings = ["-g", str(case.rate), "-c", str(case.cost), "-m", str(CACHE_MB)]
    fit = execute(svm_train, *task, *settings, work / "train", model)
    predict = execute(peer("svm-predict"), work / "test", model, os.devnull)
    figure = float(re.findall(r"= ([-+.e\d]+)", predict.output)[0])
    return Run(
        fit.seconds - reading(work / "train"),
        predict.seconds - reading(work / "test"),
        math.sqrt(figure) if case.regression else figure / 100,
        sum(map(float, re.findall(r"obj = (\S+),", fit.output))),
    )


def onedal(dtype: str, case: Case, work: Path) -> Run:
    """Time fit and predict in a process of their own."""
    worker = HERE / "onedal_worker.py"
    return Run(**json.loads(execute(sys.executable, worker, case.name, dtype, work).output))


def peer(program: str) -> Path:
    """The path of a program in the environment that runs the benchmark."""
    return Path(sys.executable).parent / program
