"""Score `kernwright auto` beside CatBoost and LightGBM at their defaults, on raw tables.

Run it with the python of an environment made from bench/boosting.yml. The folder `accuracy`
under KERNWRIGHT_DATA holds NAME.train.csv.gz and NAME.test.csv.gz, each with its target last.
"""

import json
import os
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.metrics import log_loss

from contenders import execute
from harness import build, workspace
from results import OURS

BASELINE = "CatBoost"


@dataclass(frozen=True)
class Score:
    """The test RMSE or error rate, a classifier's log loss, and the wall time of the fit."""

    error: float
    log_loss: float | None
    seconds: float
    # The error that the fit itself foretold, if it did.
    foretold: float | None = None


@dataclass(frozen=True)
class Table:
    train: Path
    test: Path

    def read(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Both files, in which text columns have the training file's categories."""
        train, test = (
            pd.read_csv(path, keep_default_na=False, na_values=[""])
            for path in (self.train, self.test)
        )
        for column in train.columns[:-1]:
            if not pd.api.types.is_numeric_dtype(train[column]):
                levels = pd.CategoricalDtype(sorted({*train[column].dropna(), "(other)"}))
                for frame in (train, test):
                    known = frame[column].where(frame[column].isin(levels.categories))
                    frame[column] = known.fillna("(other)").astype(levels)
        return train, test


def kernwright(binary: Path, table: Table) -> Score:
    """Time the whole command, with reading the table and writing the model."""
    model = binary.with_name("model.kw")
    start = time.perf_counter()
    fitted = json.loads(execute(binary, "auto", table.train, "-o", model, "--json", "-q").output)
    seconds = time.perf_counter() - start
    command = (binary, "eval", model, table.test, "--json", "-q")
    if fitted["task"] == "regress":
        return Score(json.loads(execute(*command).output)["rmse"], None, seconds, fitted["score"])
    scored = json.loads(execute(*command, "--probability").output)
    return Score(1 - scored["accuracy"], scored["log_loss"], seconds, 1 - fitted["score"])


def boosted(peer: str, table: Table) -> Score:
    """Time the fit alone."""
    train, test = table.read()
    x, y, test_x, test_y = (
        train.iloc[:, :-1],
        train.iloc[:, -1],
        test.iloc[:, :-1],
        test.iloc[:, -1],
    )
    regress = pd.api.types.is_numeric_dtype(y)
    if peer == BASELINE:
        categories = list(x.select_dtypes("category"))
        make = CatBoostRegressor if regress else CatBoostClassifier
        model = make(cat_features=categories, verbose=False, allow_writing_files=False)
    else:
        model = (LGBMRegressor if regress else LGBMClassifier)(verbose=-1)
    start = time.perf_counter()
    model.fit(x, y)
    seconds = time.perf_counter() - start
    predicted = np.ravel(model.predict(test_x))
    if regress:
        return Score(float(np.sqrt(np.mean((predicted - test_y) ** 2))), None, seconds)
    loss = log_loss(test_y, model.predict_proba(test_x), labels=model.classes_)
    return Score(float(np.mean(predicted != test_y)), loss, seconds)


def print_summary(scores: dict[str, dict[str, Score]]) -> None:
    """Print each contender's geometric means over the baseline's."""
    figures: dict[str, Callable[[Score], float | None]] = {
        "error": lambda score: score.error,
        "log loss": lambda score: score.log_loss,
        "seconds": lambda score: score.seconds,
    }
    for name in next(iter(scores.values())):
        cells = []
        for figure, of in figures.items():
            pairs = [(of(table[name]), of(table[BASELINE])) for table in scores.values()]
            ratios = [own / baseline for own, baseline in pairs if own and baseline]
            if ratios:
                cells.append(f"{figure} {geometric_mean(ratios):.3f} (worst {max(ratios):.3f})")
        print(f"{name} over {BASELINE}:", ", ".join(cells))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("KERNWRIGHT_DATA"))
    parser.add_argument("--tables", nargs="+", help="the names to run; by default, all")
    parser.add_argument("--json", type=Path, help="a file for the figures")
    args = parser.parse_args()
    if not (args.data and (args.data / "accuracy").is_dir()):
        sys.exit("set KERNWRIGHT_DATA, or pass --data, to a folder that holds accuracy/")
    folder = args.data / "accuracy"
    names = args.tables or sorted(p.name.split(".")[0] for p in folder.glob("*.train.csv.gz"))

    scores: dict[str, dict[str, Score]] = {}
    with workspace(None) as work:
        binary = build("kernwright", work)
        for name in names:
            table = Table(folder / f"{name}.train.csv.gz", folder / f"{name}.test.csv.gz")
            scores[name] = {OURS: kernwright(binary, table)}
            scores[name] |= {peer: boosted(peer, table) for peer in (BASELINE, "LightGBM")}
            cells = (f"{n} {s.error:.4g} in {s.seconds:.1f} s" for n, s in scores[name].items())
            print(f"{name:<12}", "; ".join(cells), flush=True)
    print_summary(scores)
    if args.json:
        plain = {name: {n: asdict(s) for n, s in each.items()} for name, each in scores.items()}
        args.json.write_text(json.dumps(plain, indent=1))


if __name__ == "__main__":
    main()
