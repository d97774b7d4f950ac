"""Fit scikit-learn's models, and write each with its rows and answers into the current folder."""

import warnings
from pathlib import Path

import joblib
import numpy as np
import sklearnex.svm
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

from kernwright.to_npz import save

warnings.simplefilter("ignore")
z = np.random.default_rng(1).normal(size=(160, 3))
x = z * [1, 100, 0.01] + [0, 1e6, 5]
two = np.where(z[:, 0] * z[:, 1] > 0.1, "yes", "no")
four = np.array([7, -2, 30, 1])[(z[:, 0] > 0) + 2 * (z[:, 1] + z[:, 2] > 0)]
y = 500 + 30 * np.sin(z.sum(axis=1))


def scaled(model: BaseEstimator) -> BaseEstimator:
    return make_pipeline(StandardScaler(), model)


def mlp(activation: str) -> BaseEstimator:
    return scaled(MLPClassifier((20,), activation, solver="lbfgs", max_iter=15, random_state=1))


cases = {
    "svc": (scaled(SVC(probability=True, random_state=1)), x, four),
    "binary": (make_pipeline(MinMaxScaler((-1, 2)), SVC(probability=True, random_state=1)), x, two),
    "nu": (
        make_pipeline(RobustScaler(), MaxAbsScaler(), NuSVC(kernel="poly", coef0=1)),
        x,
        four * 1.0,
    ),
    "sparse": (SVC(kernel="linear"), sparse.csr_matrix(z.clip(0)), four),
    "search": (
        GridSearchCV(scaled(SVC(kernel="sigmoid")), {"svc__C": [0.1, 1]}, cv=2),
        x,
        two == "no",
    ),
    "svr": (TransformedTargetRegressor(scaled(SVR()), transformer=StandardScaler()), x, y),
    "nusvr": (TransformedTargetRegressor(NuSVR(C=10)), z, y),
    "novelty": (scaled(OneClassSVM(nu=0.3)), x, y),
    "calibrated": (
        CalibratedClassifierCV(scaled(SVC(class_weight="balanced")), ensemble=False),
        x,
        two,
    ),
    "intel": (scaled(sklearnex.svm.SVC(probability=True)), x, two),
    "intel-four": (scaled(sklearnex.svm.SVC(probability=True)), x, four),
    "relu": (mlp("relu"), x, four),
    "tanh": (mlp("tanh"), x, two),
    "logistic": (mlp("logistic"), x, four),
    "regressor": (scaled(MLPRegressor(hidden_layer_sizes=20, max_iter=5, random_state=1)), x, y),
}
for name, (model, rows, target) in cases.items():
    save(model.fit(rows[:100], target[:100]), f"{name}.npz")
    np.save(f"{name}.npy", rows[100:].toarray() if sparse.issparse(rows) else rows[100:])
    np.savetxt(f"{name}.answers", model.predict(rows[100:]), fmt="%s")
    if hasattr(model, "predict_proba"):
        np.savetxt(f"{name}.probabilities", model.predict_proba(rows[100:]))

isotonic = CalibratedClassifierCV(SVC(), method="isotonic", ensemble=False).fit(z, two)
with warnings.catch_warnings(record=True) as notes:
    warnings.simplefilter("always")
    save(isotonic, "isotonic.npz")
assert "probabilities are left out" in str(notes[-1].message)
assert "prob_a" not in np.load("isotonic.npz")

joblib.dump(cases["svc"][0][-1], "bare.joblib")
scaler = cases["svc"][0][0]
scaler.feature_names_in_ = np.array(["a", "b", "c"], dtype=object)  # as a DataFrame leaves them
joblib.dump(scaler, "scaler.joblib")

refused = {
    "shift and scale": (make_pipeline(PCA(), SVC()), four),
    "break_ties": (SVC(break_ties=True), four),
    "one hidden layer": (MLPClassifier((2, 2), max_iter=1), four),
    "one label": (MLPRegressor(hidden_layer_sizes=2, max_iter=1), z),
    "ensemble=False": (CalibratedClassifierCV(SVC(), cv=2), four),
    "refit": (GridSearchCV(SVC(), {"C": [1]}, cv=2, refit=False), four),
}
models = {reason: model.fit(z, target) for reason, (model, target) in refused.items()}
models |= {"not fitted": SVC(), "weight 0": SVC().fit(z, four, sample_weight=four != 30)}
for reason, model in models.items():
    try:
        save(model, "refused.npz")
    except ValueError as error:
        assert reason in str(error), error
    assert not Path("refused.npz").exists(), reason
