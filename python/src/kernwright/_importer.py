"""The .npz file of a fitted scikit-learn model, whose arrays docs/interchange.md describes."""

import io
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import preprocessing, svm
from sklearn.base import BaseEstimator, is_outlier_detector
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.kernel_ridge import KernelRidge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from . import kernel_ridge
from ._checks import Floats
from ._estimator import KernelEstimator
from ._svm import BaseSVM
from ._worker import KernwrightWarning, warn

Arrays = dict[str, ArrayLike]
MACHINES = (BaseSVM, svm.SVC, svm.NuSVC, svm.SVR, svm.NuSVR, svm.OneClassSVM)


def archive(
    model: BaseEstimator, scaler: BaseEstimator | None = None, first_index: int = 1
) -> bytes:
    """Return the file of a model, with the scalers around it."""
    scalers = steps(scaler)
    target_scalers: list[BaseEstimator] = []
    calibrated = None
    while True:
        model = chosen(model)
        if isinstance(model, CalibratedClassifierCV) and calibrated is None:
            if len(model.calibrated_classifiers_) > 1:
                raise ValueError("the model averages several SVMs; fit it with ensemble=False")
            calibrated, model = model, model.calibrated_classifiers_[0].estimator
        elif isinstance(model, Pipeline):
            scalers, model = scalers + steps(model[:-1]), model[-1]
        elif isinstance(model, TransformedTargetRegressor):
            target_scalers, model = target_scalers + steps(model.transformer_), model.regressor_
        else:
            break

    if isinstance(model, MLPClassifier | MLPRegressor) and calibrated is None:
        arrays = network(model)
    elif isinstance(model, KernelRidge | kernel_ridge.KernelRidge):
        arrays = ridge(model)
    else:
        arrays = machine(model) | probabilities(model, calibrated)
    if hasattr(model, "classes_"):
        labels = model.classes_
        arrays |= {
            "task": "classify",
            "labels": labels.astype(float if labels.dtype.kind == "f" else str),
        }
    else:
        arrays["task"] = "novelty" if is_outlier_detector(model) else "regress"
    arrays["first_index"] = first_index
    if scalers:
        arrays["center"], arrays["spread"] = scaling(scalers, model.n_features_in_)
    if target_scalers:
        arrays["target_center"], arrays["target_spread"] = scaling(target_scalers, 1)
    if hasattr(first := [*scalers, model][0], "feature_names_in_"):
        arrays["columns"] = first.feature_names_in_.astype(str)
    plain: dict[str, Any] = {name: np.asarray(value) for name, value in arrays.items()}
    file = io.BytesIO()
    np.savez(file, **plain)
    return file.getvalue()


def chosen(model: BaseEstimator) -> BaseEstimator:
    """Return the fitted estimator that answers for a search or a frozen one."""
    check_is_fitted(model)
    if isinstance(model, FrozenEstimator):
        return chosen(model.estimator)
    if not hasattr(model, "cv_results_"):
        return model
    if not model.refit:
        raise ValueError("the search kept no model; fit it with refit=True")
    return chosen(model.best_estimator_)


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


def kernel_of(model: BaseEstimator) -> str:
    """Return the fitted kernel, as the command line writes it."""
    if isinstance(model, KernelEstimator):
        if model._kernel_spec.startswith("precomputed"):
            raise ValueError("the kernel must be a function of the rows, and have a name")
        return model._kernel_spec
    gamma = getattr(model, "_gamma", model.gamma)  # an SVM's, once it is a number
    rate = 1 / model.n_features_in_ if gamma is None else float(gamma)
    offset = float(model.coef0)
    kernels = {
        "linear": "linear,rate=1",
        "rbf": f"gaussian,rate={rate!r}",
        "laplacian": f"l1,rate={rate!r}",
        "poly": f"poly,rate={rate!r},offset={offset!r},degree={model.degree:g}",
        "sigmoid": f"sigmoid,rate={rate!r},offset={offset!r}",
    }
    kernels["polynomial"] = kernels["poly"]
    if model.kernel not in kernels:
        raise ValueError(f"the kernel must be one of {', '.join(kernels)}")
    return kernels[model.kernel]


def ridge(model: BaseEstimator) -> Arrays:
    if model.dual_coef_.ndim > 1:
        raise ValueError("the kernel ridge must predict one number")
    arrays: Arrays = {
        "kernel": kernel_of(model),
        "weights": [model.dual_coef_],
        "bias": [0],
        "features": model.n_features_in_,
    }
    return arrays | matrix("atoms", model.X_fit_)


def machine(model: BaseEstimator) -> Arrays:
    if not isinstance(model, MACHINES):
        name = type(model).__name__
        raise ValueError(f"{name} is no kernel SVM, kernel ridge or uncalibrated MLP")
    kernel = kernel_of(model)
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
        "kernel": kernel,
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
    text = f"the probabilities are left out, as {reason}; the labels are the SVM's own votes"
    warn(text, KernwrightWarning)
    return {}


def matrix(name: str, rows: Floats | sparse.spmatrix) -> Arrays:
    if not sparse.issparse(rows):
        return {name: rows}
    csr = sparse.csr_matrix(rows).sorted_indices()
    return {f"{name}_data": csr.data, f"{name}_indices": csr.indices, f"{name}_indptr": csr.indptr}
