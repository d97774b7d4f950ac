"""Compress the `auto` model of each table of accuracy.py, and score both on its test file."""

import json
import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from contenders import execute
from harness import build, positive, workspace


def test_error(binary: Path, model: Path, test: Path) -> float:
    report = json.loads(execute(binary, "eval", model, test, "--json", "-q").output)
    return float(report["rmse"] if report["task"] == "regress" else 1 - report["accuracy"])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("KERNWRIGHT_DATA"))
    parser.add_argument("--atoms", type=positive, default=200)
    args = parser.parse_args()
    if not (args.data and (args.data / "accuracy").is_dir()):
        sys.exit("set KERNWRIGHT_DATA, or pass --data, to a folder that holds accuracy/")
    with workspace(None) as work:
        binary = build("kernwright", work)
        full, small = work / "full.kw", work / "small.kw"
        print("                full     small   ratio  seconds")
        for train in sorted((args.data / "accuracy").glob("*.train.csv.gz")):
            name = train.name.split(".")[0]
            execute(binary, "auto", train, "-o", full, "-q")
            flags = ("--data", train, "--atoms", str(args.atoms), "-o", small, "-q")
            seconds = execute(binary, "compress", full, *flags).seconds
            test = train.with_name(f"{name}.test.csv.gz")
            before, after = (test_error(binary, model, test) for model in (full, small))
            print(f"{name:<10}{before:10.4g}{after:10.4g}{after / before:8.3f}{seconds:9.1f}")


if __name__ == "__main__":
    main()
