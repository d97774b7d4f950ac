import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import sklearn.kernel_ridge
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_regressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import blobs, command_json, command_numbers, shops

from kernwright import AutoClassifier, AutoRegressor, KernelRidge, KernwrightWarning, compress, load
from kernwright.svm import SVC, SVR, NuSVC, OneClassSVM


def scaled(estimator):
    return make_pipeline(StandardScaler(), estimator)


ESTIMATORS = {
    "SVC": SVC(),
    "OneClassSVM": OneClassSVM(),
    "KernelRidge": KernelRidge(kernel="rbf"),
    "Auto": AutoClassifier(),
    "search": GridSearchCV(SVC(), {"C": [1, 2]}, cv=2),
    "scaled NuSVC": scaled(NuSVC(kernel="l2", depth=2, probability=True, random_state=0)),
    "scaled OneClassSVM": scaled(OneClassSVM()),
    "scaled KernelRidge": scaled(KernelRidge(kernel="l1")),
    "scaled SVR": TransformedTargetRegressor(scaled(SVR()), transformer=StandardScaler()),
    "their SVC": scaled(sklearn.svm.SVC()),
    "their KernelRidge": sklearn.kernel_ridge.KernelRidge(kernel="laplacian"),
}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_the_certificate_is_what_the_two_estimators_show(name):
    X, labels, target = blobs(150)
    X, new = (pd.DataFrame(rows, columns=list("abcd")) for rows in (X, blobs(200, seed=1)[0]))
    full = clone(ESTIMATORS[name])
    full.fit(X, target if is_regressor(full) else np.array(["1", "2", "10"])[labels])
    small = compress(full, X, atoms=12, certify=new, confidence=0.9)
    small = pickle.loads(pickle.dumps(small))

    certificate = small.certificate_
    assert (small.n_atoms_, certificate.rows, small.estimate_) == (12, 200, None)
    expected, answers = full.predict(new), small.predict(new[list("dcba")])
    assert answers.dtype == expected.dtype
    if is_regressor(full):
        deviation = np.sqrt(np.mean((answers - expected) ** 2))
        assert certificate.rms_deviation == pytest.approx(deviation)
        assert deviation < expected.std() / 2
    else:
        count = np.count_nonzero(answers != expected)
        assert certificate.disagreements == count < 50
        bound = scipy.stats.beta.ppf(0.9, count + 1, 200 - count)
        assert certificate.disagreement_bound == pytest.approx(bound)


def test_it_is_the_command_lines_compression(tmp_path):
    X, y = shops(100)
    full = AutoRegressor().fit(X, y)
    full.save(tmp_path / "full.kw")
    X.to_csv(tmp_path / "d.csv", index=False)
    flags = ["--data", tmp_path / "d.csv", "--atoms", 8, "--seed", 3, "-o", tmp_path / "small.kw"]
    result = command_json("compress", tmp_path / "full.kw", *flags)

    small = compress(full, X, atoms=8, random_state=3)
    assert small.certificate_ is None
    assert small.estimate_ == pytest.approx(result["estimate"])
    assert load(tmp_path / "small.kw").estimate_ == result["estimate"]
    expected = command_numbers("predict", tmp_path / "small.kw", tmp_path / "d.csv")
    assert_allclose(small.predict(X), expected, rtol=1e-9)


def test_a_search_meets_its_loss():
    X, y, _ = blobs(200, classes=2)
    full = SVC().fit(X, y)
    small = compress(full, blobs(600, seed=1)[0], max_loss=0.1)
    assert small.certificate_.disagreement_bound <= 0.1
    assert small.n_atoms_ < len(full.support_) / 2


def test_a_loaded_model_keeps_its_labels_in_their_order(tmp_path):
    X, y, _ = blobs(100)
    pd.DataFrame(X).assign(y=y).sort_values("y")[::-1].to_csv(tmp_path / "d.csv", index=False)
    command_json("train", tmp_path / "d.csv", "-o", tmp_path / "m.kw")
    full = load(tmp_path / "m.kw")
    with pytest.warns(KernwrightWarning) as caught:
        same = compress(full, atoms=5000)
    assert "pass rows with X" in str(caught[-1].message)
    assert_array_equal(same.predict(X), full.predict(X))


def test_what_cannot_be_compressed_is_an_error():
    X, y, _ = blobs(100)
    svc = SVC().fit(X, y)
    with pytest.raises(ValueError, match="either atoms or max_loss"):
        compress(svc, X)
    with pytest.raises(ValueError, match="certify has 3 features"):
        compress(svc, X, atoms=5, certify=X[:, :3])
    with pytest.raises(ValueError, match="certify"):
        compress(svc, X, max_loss=0.1)
    with pytest.raises(TypeError, match="atoms must be"):
        compress(svc, X, atoms=2.5)
    with pytest.raises(NotFittedError):
        compress(SVC(), X, atoms=5)
    with pytest.raises(ValueError, match="RandomForestClassifier is no kernel SVM"):
        compress(RandomForestClassifier(1).fit(X, y), X, atoms=5)
