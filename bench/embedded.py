"""Write an embedding of Fashion-MNIST as .npz files. It stands for what a neural encoder gives.

python bench/embedded.py CASE FOLDER ROWS FASHION
"""

import gzip
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cases import CASES, PIXELS, Case

TEST_ROWS = 10000
POSITIVE = (0, 2, 5, 8)  # the classes that stand against the rest, where there are two


def read(path: str, header: int, count: int) -> NDArray[np.uint8]:
    with gzip.open(path) as file:
        file.seek(header)
        return np.frombuffer(file.read(count), np.uint8)


def write(case: Case, source: Path, rows: int, path: Path) -> None:
    """A row is tanh((x - 0.3) W) at length 1, for pixels x in [0, 1] and a fixed random W."""
    pixels = read(f"{source}-images-idx3-ubyte.gz", 16, rows * PIXELS).reshape(rows, PIXELS)
    labels = read(f"{source}-labels-idx1-ubyte.gz", 8, rows)
    weights = np.random.default_rng(1).normal(scale=1 / 14, size=(PIXELS, case.columns))
    x = np.tanh((pixels / 255 - 0.3) @ weights)
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    y = np.where(np.isin(labels, POSITIVE), 1, -1) if case.classes == 2 else labels
    # With a third dimension we read the rows as a matrix, which is how the peers get them.
    shape = x.shape if case.table else (*x.shape, 1)
    np.savez(path, x=x.astype(np.float32).reshape(shape), y=y)


def main(case: Case, folder: Path, rows: int, fashion: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write(case, fashion / "train", rows, folder / "train.npz")
    write(case, fashion / "t10k", min(rows, TEST_ROWS), folder / "test.npz")


if __name__ == "__main__":
    main(CASES[sys.argv[1]], Path(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
