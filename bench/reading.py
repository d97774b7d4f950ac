"""How fast text is read, and in how much memory."""

import os
import random
from collections.abc import Callable
from pathlib import Path
from statistics import median

from cases import HERE
from contenders import execute

COLUMNS = 20
BLOCK_ROWS = 1000

Line = Callable[[int, list[float]], str]

FORMATS: dict[str, Line] = {
    "CSV, 6 digits": lambda y, x: ",".join(f"{v:.6g}" for v in x) + f",{y}",
    "CSV, 17 digits": lambda y, x: ",".join(map(repr, x)) + f",{y}",
    "LIBSVM, 6 digits": lambda y, x: f"{y} " + " ".join(f"{j}:{v:.6g}" for j, v in enumerate(x, 1)),
}


def write(path: Path, line: Line, rows: int) -> None:
    """Write one block of random rows over and over."""
    rng = random.Random(1)
    block = "".join(
        line(i % 2, [rng.gauss(0, 1) for _ in range(COLUMNS)]) + "\n" for i in range(BLOCK_ROWS)
    )
    with path.open("w") as file:
        for _ in range(rows // BLOCK_ROWS):
            file.write(block)
        file.flush()
        os.fsync(file.fileno())  # or writing it back would compete with reading


def show_reading(binary: Path, work: Path, repeats: int) -> None:
    """Read each format at two sizes, and stream the larger through predict."""
    reader, path, model = work / "read", work / "rows", work / "rows.kw"
    execute("go", "build", "-C", HERE, "-o", reader, "./read")
    print(f"\n{'reading':<20}{'MB':>6}{'s':>7}{'MB/s':>7}{'peak / matrix':>15}{'predict peak':>14}")
    for name, line in FORMATS.items():
        write(path, line, BLOCK_ROWS)
        execute(binary, "train", path, "-o", model, "--quiet")
        for rows in (200_000, 2_000_000):
            write(path, line, rows)
            runs = [execute(reader, path) for _ in range(repeats)]
            seconds = median(float(run.output.split()[1]) for run in runs)
            size, peak = path.stat().st_size / 1e6, max(run.peak_bytes for run in runs)
            streamed = execute(binary, "predict", model, path, "-o", os.devnull, "--quiet")
            print(
                f"  {name:<18}{size:6.0f}{seconds:7.2f}{size / seconds:7.0f}"
                f"{peak / (8 * rows * (COLUMNS + 1)):15.2f}{streamed.peak_bytes / 1e6:11.0f} MB"
            )
