"""Write a generated case as LIBSVM text. The same arguments give the same files.

python bench/generated.py CASE FOLDER [ROWS]
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfTransformer

from arrays import Array
from cases import CASES, Case

Problem = tuple[Array | csr_matrix, Array]

TOPICS, TOPIC_WORDS, MEDIAN_WORDS = 40, 3000, 87
MOTIF_LETTERS = 10


def waves(rng: Generator, rows: int, columns: int) -> tuple[Array, Array]:
    """Standard normal rows, and a sum of ten plane waves through them, of variance 1."""
    slopes = rng.normal(scale=1.2 / np.sqrt(columns), size=(columns, 10))
    phases = rng.uniform(0, 2 * np.pi, 10)
    x = rng.normal(size=(rows, columns))
    height = np.sin(x @ slopes + phases).sum(axis=1)
    return x, (height - height.mean()) / height.std()


def plane(rng: Generator, rows: int, columns: int) -> tuple[Array, Array]:
    """Correlated normal rows, and a linear function of them, of variance 1."""
    mixing = np.eye(columns) + rng.normal(size=(columns, columns)) / np.sqrt(columns)
    x = rng.normal(size=(rows, columns)) @ mixing / np.sqrt(2)
    height = x @ rng.normal(size=columns)
    return x, height / height.std()


Surface = Callable[[Generator, int, int], tuple[Array, Array]]


def values(surface: Surface, rng: Generator, rows: int, columns: int) -> Problem:
    """The surface's heights, with noise."""
    x, height = surface(rng, rows, columns)
    return x, (height + rng.normal(scale=0.3, size=rows)).round(6)


def sides(surface: Surface, share: float, rng: Generator, rows: int, columns: int) -> Problem:
    """Two classes: that share of the rows whose noisy heights are greatest, and the rest."""
    x, y = values(surface, rng, rows, columns)
    return x, np.where(y > np.quantile(y, 1 - share), 1.0, -1.0)


def clusters(classes: int, rng: Generator, rows: int, columns: int) -> Problem:
    """Many classes, each a normal cloud that overlaps others."""
    y = rng.integers(classes, size=rows)
    return clouds(y, rng, columns)


def even_clusters(classes: int, rng: Generator, rows: int, columns: int) -> Problem:
    """The same with the classes in turn, so that few rows hold them all."""
    return clouds(np.arange(rows) % classes, rng, columns)


def clouds(y: NDArray[np.int64], rng: Generator, columns: int) -> Problem:
    x = rng.normal(size=(y.max() + 1, columns))[y] + rng.normal(size=(len(y), columns))
    return x / np.sqrt(2), y.astype(float)


def sequences(rng: Generator, rows: int, columns: int) -> Problem:
    """Words of four letters, as three indicators a place. Two of three classes carry a motif."""
    places = columns // 3
    y = rng.choice(3, rows, p=[0.5, 0.25, 0.25])
    letters = rng.integers(4, size=(rows, places))
    motifs = rng.integers(4, size=(3, places))
    central = np.abs(np.arange(places) - places / 2) < MOTIF_LETTERS / 2
    copied = central & (y[:, None] > 0) & (rng.random((rows, places)) < 0.7)
    letters = np.where(copied, motifs[y], letters)
    return (letters[:, :, None] == np.arange(3)).reshape(rows, -1).astype(float), y.astype(float)


def documents(rng: Generator, rows: int, columns: int) -> Problem:
    """Tf-idf rows of length 1. Each class favours half of the topics; 3% of labels are wrong."""
    # Zipf's law, without the ten commonest words, as after a stop list.
    common = 1 / np.arange(11, columns + 11)
    ranks = 1 / np.arange(6, TOPIC_WORDS + 6)
    topics = np.array([rng.choice(columns, TOPIC_WORDS, replace=False) for _ in range(TOPICS)])
    y = rng.choice([-1.0, 1.0], rows)
    favoured = np.resize([-1.0, 1.0], TOPICS) == y[:, None]
    lengths = np.ceil(rng.lognormal(np.log(MEDIAN_WORDS), 0.6, rows)).astype(int)
    mixtures = (rng.dirichlet(np.where(each, 0.12, 0.02)) for each in favoured)
    topic = np.concatenate(
        [rng.choice(TOPICS, n, p=p) for n, p in zip(lengths, mixtures, strict=True)]
    )
    n = len(topic)
    words = np.where(
        rng.random(n) < 0.35,
        topics[topic, rng.choice(TOPIC_WORDS, n, p=ranks / ranks.sum())],
        rng.choice(columns, n, p=common / common.sum()),
    )
    # A word tends to recur in its document, and an alphabet does not sort words by frequency.
    places = np.repeat(np.arange(rows), lengths), rng.permutation(columns)[words]
    counts = csr_matrix((rng.geometric(0.7, n), places), (rows, columns))
    x = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    return x, np.where(rng.random(rows) < 0.03, -y, y)


RECIPES: dict[str, Callable[[Generator, int, int], Problem]] = {
    "wave sides": partial(sides, waves, 0.5),
    "wave crests": partial(sides, waves, 0.02),
    "wave values": partial(values, waves),
    "plane sides": partial(sides, plane, 0.5),
    "plane values": partial(values, plane),
    "100 clusters": partial(clusters, 100),
    "1000 clusters": partial(even_clusters, 1000),
    "sequences": sequences,
    "documents": documents,
}


def write(case: Case, folder: Path, rows: int) -> None:
    """Write folder/train, and folder/test with a quarter as many rows."""
    x, y = RECIPES[case.recipe](np.random.default_rng(1), rows + rows // 4, case.columns)
    folder.mkdir(parents=True, exist_ok=True)
    for name, part in (("train", slice(rows)), ("test", slice(rows, None))):
        rounded = csr_matrix(x[part])
        rounded.data = rounded.data.round(6)
        dump_svmlight_file(rounded, y[part], str(folder / name), zero_based=False)


if __name__ == "__main__":
    chosen = CASES[sys.argv[1]]
    write(chosen, Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else chosen.rows)
