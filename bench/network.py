"""Train the wide network that the compression benchmark starts from.

python bench/network.py DATA OUTPUT.npz [EPOCHS]
"""

import sys
from pathlib import Path

from sklearn.datasets import load_svmlight_file
from sklearn.neural_network import MLPClassifier

sys.path.append(str(Path(__file__).parents[1] / "python" / "src"))
from kernwright.to_npz import save

UNITS = 2048


def letter_network(data: Path, path: Path, epochs: int = 200) -> Path:
    """Write scikit-learn's ReLU network for letter to path, unless it is there already."""
    if not path.exists():
        x, y = load_svmlight_file(data / "bench" / "letter.train.gz")
        network = MLPClassifier((UNITS,), max_iter=epochs, random_state=0)
        network.fit(x.toarray().astype("float32"), y)
        unfinished = path.with_suffix(".part")
        save(network, unfinished)
        unfinished.replace(path)
    return path


if __name__ == "__main__":
    letter_network(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
