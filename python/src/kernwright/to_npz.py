"""Write a fitted scikit-learn model as an .npz file that Kernwright reads.

    python -m kernwright.to_npz model.joblib model.npz

or, from Python, ``save(model, "model.npz")``. The arrays are described in docs/interchange.md.
"""

import argparse
from pathlib import Path

import joblib
from sklearn.base import BaseEstimator

from ._files import StrPath
from ._importer import archive


def save(
    model: BaseEstimator,
    path: StrPath,
    scaler: BaseEstimator | None = None,
    first_index: int = 1,
) -> None:
    """Write an SVM, a kernel ridge or a network with one hidden layer, and its scalers.

    Parameters
    ----------
    model : fitted estimator
        It may be in a ``Pipeline`` of scalers, a ``TransformedTargetRegressor``, a search or a
        ``CalibratedClassifierCV``.
    path : str or path-like
        The .npz file to write.
    scaler : fitted scaler, default=None
        That of the features, if the model has no pipeline.
    first_index : {1, 0}, default=1
        The index of the first feature in LIBSVM text.
    """
    Path(path).write_bytes(archive(model, scaler, first_index))


def _main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m kernwright.to_npz", description="Write a scikit-learn model for Kernwright."
    )
    parser.add_argument("model", help="a file that joblib or pickle wrote, which you trust")
    parser.add_argument("output", help="the .npz file to write")
    parser.add_argument("--scaler", help="a file with the scaler, if the model has no pipeline")
    parser.add_argument("--first-index", type=int, default=1, help="0 if LIBSVM text counts from 0")
    args = parser.parse_args()
    try:
        scaler = joblib.load(args.scaler) if args.scaler else None
        save(joblib.load(args.model), args.output, scaler, args.first_index)
    except (OSError, ValueError) as error:
        parser.exit(1, f"to_npz: {error}\n")


if __name__ == "__main__":
    _main()
