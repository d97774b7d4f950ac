"""How close `thin` comes, by NumPy's own sums, and how long `thin` and `mmd` take."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cases import HERE
from contenders import execute

Table = NDArray[np.float64]

ROWS, POINTS, SAMPLES = 4000, 64, 50


def write(path: Path, rows: int, columns: int, seed: int) -> None:
    """Write standard normal rows, a few at a time."""
    rng = np.random.default_rng(seed)
    with path.open("w") as file:
        print(*(f"x{j}" for j in range(columns)), sep=",", file=file)
        for first in range(0, rows, ROWS):
            block = rng.normal(size=(min(ROWS, rows - first), columns))
            np.savetxt(file, block, fmt="%.6f", delimiter=",")


def gaussian(a: Table, b: Table, rate: float) -> Table:
    """The kernel matrix of two tables."""
    squares = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
    return np.asarray(np.exp(-rate * squares))


def show_quality(binary: Path, work: Path) -> None:
    """Thin at the default rate, and compare with random rows."""
    source, thinned = work / "table.csv", work / "thinned.csv"
    print(f"{POINTS} rows of {ROWS}\n{'columns':>8}{'thinned':>10}{'random':>10}{'ratio':>8}")
    for columns in (1, 2, 3, 4, 5, 8, 20):
        write(source, ROWS, columns, seed=columns)
        table = np.loadtxt(source, delimiter=",", skiprows=1, ndmin=2)
        flags = ("--points", str(POINTS), "--scale", "none", "--json", "--quiet")
        report = json.loads(execute(binary, "thin", source, "-o", thinned, *flags).output)
        rate = float(report["kernel"].split("rate=")[1])
        picked = np.loadtxt(thinned, delimiter=",", skiprows=1)
        rows, weights = picked[:, :-1], picked[:, -1]
        gram = gaussian(table, table, rate)
        means = gram.mean(axis=1)
        mmd = np.sqrt(
            means.mean()
            - 2 * weights @ gaussian(rows, table, rate).mean(axis=1)
            + weights @ gaussian(rows, rows, rate) @ weights
        )
        if abs(mmd - report["mmd"]) > 1e-8:
            sys.exit(f"thin reports an MMD of {report['mmd']}, but NumPy finds {mmd}")
        rng = np.random.default_rng(0)
        draws = [rng.choice(ROWS, POINTS, replace=False) for _ in range(SAMPLES)]
        squares = [means.mean() - 2 * means[i].mean() + gram[np.ix_(i, i)].mean() for i in draws]
        random = np.median(np.sqrt(squares))
        print(f"{columns:8}{mmd:10.4f}{random:10.4f}{mmd / random:8.3f}")


def show_times(binary: Path, work: Path, scale: float) -> None:
    """Time whole commands on ten columns."""
    a, b, thinned = work / "a.csv", work / "b.csv", work / "thinned.csv"
    print(f"{'command':<36}{'rows':>9}{'s':>8}{'peak MB':>9}")
    for size, command in (
        (50_000, "thin --points 1000"),
        (250_000, "thin --points 200"),
        (1_000_000, "thin --points 200"),
        (50_000, "mmd"),
        (4000, "mmd --permutations 999"),
    ):
        rows = int(size * scale)
        name, *flags = command.split()
        write(a, rows, 10, seed=1)
        if name == "mmd":
            write(b, rows, 10, seed=2)
        files: tuple[str | Path, ...] = (a, b) if name == "mmd" else (a, "-o", thinned)
        run = execute(binary, name, *files, *flags, "--quiet")
        print(f"{command:<36}{rows:9}{run.seconds:8.1f}{run.peak_bytes / 1e6:9.0f}")


def main() -> None:
    """Build Kernwright, and print both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the timed tables' rows")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        binary = work / "kernwright"
        execute("go", "build", "-C", HERE.parent, "-o", binary, "./cmd/kernwright")
        show_times(binary, work, args.scale)  # first, since a child's peak starts from ours
        print()
        show_quality(binary, work)


if __name__ == "__main__":
    main()
