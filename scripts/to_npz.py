"""Write a fitted scikit-learn model as an .npz file that Kernwright reads.

    python to_npz.py model.joblib model.npz

or, from Python, save(model, "model.npz"). The arrays are described in docs/interchange.md.
"""

import argparse
import sys
from itertools import combinations
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn import preprocessing, svm
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

Arrays = dict[str, ArrayLike]
Floats = NDArray[np.float64]


def save(
    model: BaseEstimator,
    path: str | Path,
    scaler: BaseEstimator | None = None,
    first_index: int = 1,
) -> None:
    """Write an SVM, or a network with one hidden layer, and the scaler of its features.

    The model may be in a Pipeline of scalers, a TransformedTargetRegressor, a search
    or a CalibratedClassifierCV.
    first_index is the index of the first feature in LIBSVM text: 1, or 0.
    """
    scalers = steps(scaler)
    target_scalers: list[BaseEstimator] = []
    calibrated = None
    while True:
        check_is_fitted(model)
        if type(model).__name__ == "FrozenEstimator":  # which older versions lack
            model = model.estimator
        elif isinstance(model, CalibratedClassifierCV) and calibrated is None:
            if len(model.calibrated_classifiers_) > 1:
                raise ValueError("the model averages several SVMs; fit it with ensemble=False")
            calibrated, model = model, model.calibrated_classifiers_[0].estimator
        elif hasattr(model, "cv_results_"):
            if not model.refit:
                raise ValueError("the search kept no model; fit it with refit=True")
            model = model.best_estimator_
        elif isinstance(model, Pipeline):
            scalers, model = scalers + steps(model[:-1]), model[-1]
        elif isinstance(model, TransformedTargetRegressor):
            target_scalers, model = target_scalers + steps(model.transformer_), model.regressor_
        else:
            break

    if isinstance(model, MLPClassifier | MLPRegressor) and calibrated is None:
        arrays = network(model)
    else:
        arrays = machine(model) | probabilities(model, calibrated)
    if hasattr(model, "classes_"):
        labels = model.classes_
        arrays |= {
            "task": "classify",
            "labels": labels.astype(float if labels.dtype.kind == "f" else str),
        }
    else:
        arrays["task"] = "novelty" if isinstance(model, svm.OneClassSVM) else "regress"
    arrays["first_index"] = first_index
    if scalers:
        arrays["center"], arrays["spread"] = scaling(scalers, model.n_features_in_)
    if target_scalers:
        arrays["target_center"], arrays["target_spread"] = scaling(target_scalers, 1)
    if hasattr(first := [*scalers, model][0], "feature_names_in_"):
        arrays["columns"] = first.feature_names_in_.astype(str)
    plain: dict[str, Any] = {name: np.asarray(value) for name, value in arrays.items()}
    with Path(path).open("wb") as file:
        np.savez(file, **plain)


def steps(step: BaseEstimator | None) -> list[BaseEstimator]:
    """List the transformers that do something."""
    if isinstance(step, Pipeline):
        return [inner for _, outer in step.steps for inner in steps(outer)]
    if isinstance(step, preprocessing.FunctionTransformer) and step.func is None:
        return []
    return [] if step is None or step == "passthrough" else [step]


def scaling(scalers: list[BaseEstimator], width: int) -> tuple[Floats, Floats]:
    """Return the center and spread with which (x - center) / spread does what the scalers do."""
    center, spread = np.zeros(width), np.ones(width)
    for s in scalers:
        if isinstance(s, preprocessing.StandardScaler):
            shift, scale = s.mean_ if s.with_mean else 0, s.scale_ if s.with_std else 1
        elif isinstance(s, preprocessing.RobustScaler):
            shift, scale = s.center_ if s.with_centering else 0, s.scale_ if s.with_scaling else 1
        elif isinstance(s, preprocessing.MinMaxScaler) and not s.clip:
            shift, scale = s.data_min_ - s.feature_range[0] / s.scale_, 1 / s.scale_
        elif isinstance(s, preprocessing.MaxAbsScaler) and not getattr(s, "clip", False):
            shift, scale = 0, s.scale_
        else:
            raise ValueError(f"{s} does more than shift and scale; save only the steps after it")
        center, spread = center + shift * spread, spread * scale
    return center, spread


def network(model: MLPClassifier | MLPRegressor) -> Arrays:
    if len(model.coefs_) != 2 or model.activation == "identity":
        raise ValueError("the network needs one hidden layer of relu, tanh or logistic units")
    if model.out_activation_ == "exp" or (
        model.n_outputs_ > 1 and model.out_activation_ != "softmax"
    ):
        raise ValueError("the network must predict one label, or one number by squared error")
    return {
        "activation": model.activation,
        "atoms": model.coefs_[0].T,
        "offsets": model.intercepts_[0],
        "weights": model.coefs_[1].T,
        "bias": model.intercepts_[1],
    }


def machine(model: BaseEstimator) -> Arrays:
    if not isinstance(model, svm.SVC | svm.NuSVC | svm.SVR | svm.NuSVR | svm.OneClassSVM):
        raise ValueError(f"{type(model).__name__} is neither a kernel SVM nor an uncalibrated MLP")
    rate, offset = float(model._gamma), float(model.coef0)
    kernels = {
        "linear": "linear,rate=1",
        "rbf": f"gaussian,rate={rate!r}",
        "poly": f"poly,rate={rate!r},offset={offset!r},degree={model.degree}",
        "sigmoid": f"sigmoid,rate={rate!r},offset={offset!r}",
    }
    if model.kernel not in kernels:
        raise ValueError(f"the kernel must be one of {', '.join(kernels)}")
    weights, bias = sparse.csr_matrix(model.dual_coef_), model.intercept_
    classes = len(getattr(model, "classes_", []))
    if classes and len(model.n_support_) != classes:  # scikit-learn itself then mixes labels up
        raise ValueError("a class has only rows of weight 0; leave those rows out, and fit again")
    if classes == 2:  # scikit-learn turns the sign round, to favour the second label
        weights, bias = -weights, -bias
    elif classes > 2:
        if model.break_ties:
            raise ValueError("a tied vote goes to the earliest label here; set break_ties=False")
        # For the pair (i, j), class i keeps its weights in row j - 1, and class j in row i.
        owner = np.repeat(np.arange(classes), model.n_support_)
        weights = sparse.vstack(
            [
                weights[j - 1].multiply(owner == i) + weights[i].multiply(owner == j)
                for i, j in combinations(range(classes), 2)
            ]
        )
    arrays: Arrays = {
        "kernel": kernels[model.kernel],
        "bias": bias,
        "features": model.n_features_in_,
    }
    return arrays | matrix("atoms", model.support_vectors_) | matrix("weights", weights)


def probabilities(model: BaseEstimator, calibrated: CalibratedClassifierCV | None) -> Arrays:
    """Return the arrays that give an SVM's probabilities, or none and a note if none can."""
    if calibrated is not None:  # which answers with its most probable label
        arrays = sigmoid(calibrated)
        return arrays and arrays | {"class_weights": [1, 1]}
    if own := getattr(model, "clf_prob", None):  # scikit-learn-intelex calibrates a second SVM
        twin = own.calibrated_classifiers_[0].estimator
        rows = model.support_vectors_
        if np.allclose(twin.decision_function(rows), model.decision_function(rows)):
            return sigmoid(own)
        return no_probabilities("they come from another SVM, fitted without the weights")
    if hasattr(model, "classes_") and len(model._probA):
        return {"prob_a": model._probA, "prob_b": model._probB}
    return {}


def sigmoid(calibrated: CalibratedClassifierCV) -> Arrays:
    if len(calibrated.classes_) > 2 or calibrated.method != "sigmoid":
        return no_probabilities("only a sigmoid for two classes carries over")
    # It gives the second label's probability, at a decision value of the other sign.
    fitted = calibrated.calibrated_classifiers_[0].calibrators[0]
    return {"prob_a": [fitted.a_], "prob_b": [-fitted.b_]}


def no_probabilities(reason: str) -> Arrays:
    print(
        f"note: the probabilities are left out, as {reason}; the labels are the SVM's own votes",
        file=sys.stderr,
    )
    return {}


def matrix(name: str, rows: Floats | sparse.spmatrix) -> Arrays:
    if not sparse.issparse(rows):
        return {name: rows}
    csr = sparse.csr_matrix(rows).sorted_indices()
    return {f"{name}_data": csr.data, f"{name}_indices": csr.indices, f"{name}_indptr": csr.indptr}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a scikit-learn model for Kernwright.")
    parser.add_argument("model", help="a file that joblib or pickle wrote, which you trust")
    parser.add_argument("output", help="the .npz file to write")
    parser.add_argument("--scaler", help="a file with the scaler, if the model has no pipeline")
    parser.add_argument("--first-index", type=int, default=1, help="0 if LIBSVM text counts from 0")
    args = parser.parse_args()
    try:
        scaler = joblib.load(args.scaler) if args.scaler else None
        save(joblib.load(args.model), args.output, scaler, args.first_index)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
