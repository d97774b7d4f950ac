"""The SVMs against scikit-learn's, both solved so closely that they have one answer."""

import pickle
import re

import numpy as np
import pytest
import scipy.sparse
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics.pairwise import rbf_kernel

from kernwright import KernwrightWarning, svm

TOL = 1e-8
CLOSE = {"atol": 1e-3, "rtol": 0}  # LIBSVM holds its kernel values in float32
KERNELS = [
    {"kernel": "rbf"},
    {"kernel": "rbf", "gamma": "auto"},
    {"kernel": "linear"},
    {"kernel": "poly", "degree": 2, "coef0": 1, "gamma": 0.3},
    {"kernel": "sigmoid", "gamma": 0.02, "coef0": -0.5},
]


def problem(name, rows=90, classes=3, seed=0):
    """Return training rows, their target, and fresh rows. The labels first appear out of order."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows + 40, 5)) * (random.random((rows + 40, 5)) < 0.9) + 0.0
    X[:, 0] += random.normal(size=len(X))
    y = X[:rows, 0] + np.sin(2 * X[:rows, 1]) + 0.3 * random.normal(size=rows)
    if name.endswith("SVC"):
        labels = np.array(["pear", "1.0", "apple", "1", "NA"])
        y = labels[y.argsort().argsort() * classes // rows]
    return X[:rows], y, X[rows:]


def both(name, X, y, sample_weight=None, **parameters):
    parameters |= {"tol": TOL, "max_iter": 10**6}  # without which scikit-learn's may never end
    return (
        getattr(module, name)(**parameters).fit(X, y, sample_weight=sample_weight)
        for module in (svm, sklearn.svm)
    )


def dense(values):
    return values.toarray() if scipy.sparse.issparse(values) else values


def decisions(estimator, X):
    return getattr(estimator, "decision_function", estimator.predict)(X)


def assert_same_answers(ours, theirs, X):
    assert_allclose(decisions(ours, X), decisions(theirs, X), **CLOSE)
    found, expected = ours.predict(X), theirs.predict(X)
    assert found.dtype == expected.dtype
    if hasattr(theirs, "decision_function"):
        assert_array_equal(found, expected)


def assert_same_attributes(ours, theirs):
    names = [name for name in vars(theirs) if re.fullmatch(r"[a-z]\w*_", name)]
    for name in [*names, "n_support_", *(["coef_"] if theirs.kernel == "linear" else [])]:
        found, expected = getattr(ours, name), getattr(theirs, name)
        assert type(found) is type(expected), name
        assert np.shape(found) == np.shape(expected), name
        assert getattr(found, "dtype", None) == getattr(expected, "dtype", None), name
        if name in ("dual_coef_", "intercept_", "coef_", "offset_"):
            size = max(np.abs(dense(expected)).max(), 1)
            assert_allclose(dense(found) / size, dense(expected) / size, err_msg=name, **CLOSE)
        elif name != "n_iter_":
            assert_array_equal(dense(found), dense(expected), err_msg=name)


@pytest.mark.parametrize("parameters", KERNELS, ids=str)
@pytest.mark.parametrize("name", svm.__all__)
def test_each_kernel(name, parameters):
    X, y, fresh = problem(name)
    X += 2 * (name == "OneClassSVM")  # a hyperplane must part the rows from the origin
    ours, theirs = both(name, X, y, **parameters)
    assert_same_attributes(ours, theirs)
    assert_same_answers(ours, theirs, fresh)


@pytest.mark.parametrize("rows", [90, 600])
@pytest.mark.parametrize("form", [np.float32, np.asfortranarray, scipy.sparse.csc_array])
@pytest.mark.parametrize("name", ["SVC", "SVR", "OneClassSVM"])
def test_each_form_of_rows(name, form, rows):
    X, y, fresh = problem(name, rows)
    ours, theirs = both(name, form(X), y, gamma=0.5)
    assert_same_attributes(ours, theirs)
    assert_same_answers(ours, theirs, form(fresh))


@pytest.mark.parametrize("name", ["SVC", "SVR"])
def test_the_linear_kernel_on_many_rows(name):
    X, y, fresh = problem(name, 1500, classes=2)
    ours, theirs = both(name, X, y, kernel="linear", C=0.1)
    assert_allclose(ours.coef_, theirs.coef_, **CLOSE)
    assert_allclose(ours.dual_coef_ @ X[ours.support_], ours.coef_)
    assert_same_answers(ours, theirs, fresh)


def test_wide_sparse_rows_stay_as_they_were():
    X = scipy.sparse.random(300, 2000, density=0.01, format="csr", random_state=0)
    y = np.arange(300) % 3
    halves = scipy.sparse.csr_matrix((X.data.repeat(2) / 2, X.indices.repeat(2), X.indptr * 2))
    ours = svm.SVC(tol=TOL).fit(halves, y)
    assert halves.nnz == 2 * X.nnz
    assert_same_answers(ours, sklearn.svm.SVC(tol=TOL).fit(X, y), X)


@pytest.mark.parametrize("shape", ["ovo", "ovr"])
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("name", ["SVC", "NuSVC"])
def test_class_order_and_signs(name, classes, shape):
    X, y, fresh = problem(name, classes=classes)
    kernel = "linear" if name == "SVC" else "rbf"  # nu leaves these classes no linear margin
    ours, theirs = both(name, X, y, kernel=kernel, decision_function_shape=shape)
    assert_same_attributes(ours, theirs)
    assert_same_answers(ours, theirs, fresh)


def test_ties():
    X, y, _ = problem("SVC", classes=5)
    y = np.random.default_rng(1).permutation(y)
    fresh = np.random.default_rng(2).normal(size=(500, 5))
    answers = []
    for break_ties in (False, True):
        ours, theirs = both("SVC", X, y, C=10, break_ties=break_ties)
        assert_same_answers(ours, theirs, fresh)
        answers.append(ours.predict(fresh))
    assert (answers[0] != answers[1]).sum() > 5


def test_a_decision_value_of_zero():
    for estimator in both("SVC", [[-1.0], [1.0]], ["a", "b"], kernel="linear"):
        assert estimator.decision_function([[0.0]]) == 0
        assert estimator.predict([[0.0]]) == "b"


@pytest.mark.parametrize("class_weight", ["balanced", {"pear": 4, "apple": 0.25}])
@pytest.mark.parametrize("name", ["SVC", "NuSVC"])
def test_class_weights(name, class_weight):
    X, y, _ = problem(name)
    y[:20] = "pear"
    assert_same_attributes(*both(name, X, y, class_weight=class_weight))


@pytest.mark.parametrize("name", svm.__all__)
def test_sample_weights(name):
    X, y, fresh = problem(name)
    weights = np.random.default_rng(3).uniform(0.2, 3, len(X))
    assert_same_attributes(*both(name, X, y, weights))

    weights[::4] = 0
    weights[1] = -1
    ours, theirs = both(name, X, y, weights)
    assert_same_answers(ours, theirs, fresh)
    # scikit-learn's support_ counts only the rows that it kept.
    assert_array_equal(ours.support_, np.flatnonzero(weights > 0)[theirs.support_])
    assert_array_equal(ours.support_vectors_, X[ours.support_])


def test_a_class_without_weight_is_never_predicted():
    X, y, fresh = problem("SVC")
    kept = y != "apple"
    expected = sklearn.svm.SVC(gamma=0.2).fit(X[kept], y[kept]).predict(fresh)
    for ours in (
        svm.SVC(gamma=0.2).fit(X, y, sample_weight=kept),
        svm.SVC(gamma=0.2, class_weight={"apple": 0}).fit(X, y),
    ):
        assert ours.n_support_.tolist()[1] == 0
        assert_array_equal(ours.predict(fresh), expected)


@pytest.mark.parametrize("name", svm.__all__)
def test_precomputed_and_callable_kernels(name):
    X, y, fresh = problem(name)
    ours, theirs = both(name, rbf_kernel(X), y, kernel="precomputed")
    assert_same_attributes(ours, theirs)
    assert_same_answers(ours, theirs, rbf_kernel(fresh, X))
    ours, theirs = both(name, X, y, kernel=rbf_kernel)
    assert_same_attributes(ours, theirs)
    assert_same_answers(ours, theirs, fresh)


def test_a_precomputed_kernel_with_rows_left_out():
    X, y, fresh = problem("SVR")
    weights = np.arange(len(X)) % 3
    ours = svm.SVR(kernel="precomputed", tol=TOL).fit(rbf_kernel(X), y, weights)
    theirs = sklearn.svm.SVR(gamma="auto", tol=TOL).fit(X, y, weights)
    assert_allclose(ours.predict(rbf_kernel(fresh, X)), theirs.predict(fresh), **CLOSE)


def test_a_first_column_of_small_whole_numbers_is_not_taken_for_serials():
    X, y, _ = problem("SVR")
    X[:2] = 0
    K = (1 + X @ X.T / 10) ** 2
    assert_same_answers(*both("SVR", K, y, kernel="precomputed"), K)


@pytest.mark.parametrize(
    ("parameters", "formula"),
    [
        ({"kernel": "l1"}, lambda a, b: np.exp(-0.4 * cdist(a, b, "cityblock"))),
        ({"kernel": "l2"}, lambda a, b: np.exp(-0.4 * cdist(a, b))),
        ({"depth": 1}, lambda a, b: np.exp(np.exp(-0.4 * cdist(a, b) ** 2) - 1)),
    ],
)
def test_our_own_kernels(parameters, formula):
    X, y, fresh = problem("SVR")
    ours = svm.SVR(gamma=0.4, tol=TOL, **parameters).fit(X, y)
    assert_same_answers(ours, sklearn.svm.SVR(kernel=formula, tol=TOL).fit(X, y), fresh)


@pytest.mark.parametrize("parameters", [{"kernel": "l1"}, {"kernel": "l2"}, {"depth": 2}])
def test_the_default_rate_of_our_own_kernels_follows_the_units(parameters):
    X, y, fresh = problem("SVR")
    plain = svm.SVR(**parameters).fit(X, y).predict(fresh)
    assert_allclose(svm.SVR(**parameters).fit(100 * X, y).predict(100 * fresh), plain, atol=0.01)


@pytest.mark.parametrize(
    "parameters", [{"gamma": 0}, {"kernel": "poly", "degree": 0}, {"kernel": "poly", "gamma": 0}]
)
@pytest.mark.parametrize("rows", [90, 600])
def test_constant_kernels(parameters, rows):
    X, y, fresh = problem("SVR", rows)
    assert_same_answers(*both("SVR", X, y, **parameters), fresh)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities(classes):
    X, y, fresh = problem("SVC", 600, classes)
    ours, theirs = both("SVC", X, y, probability=True, random_state=0)
    assert_same_answers(ours, theirs, fresh)
    found = ours.predict_proba(fresh)
    assert_allclose(found, theirs.predict_proba(fresh), atol=0.06)  # the inner folds differ

    theirs._probA, theirs._probB = ours.probA_, ours.probB_
    assert_allclose(found, theirs.predict_proba(fresh), atol=0.005)  # where LIBSVM's loop ends
    assert_array_equal(ours.fit(X, y).predict_proba(fresh), found)
    assert (ours.set_params(random_state=1).fit(X, y).predict_proba(fresh) != found).any()


@pytest.mark.parametrize(("rows", "kernel"), [(90, "rbf"), (900, "rbf"), (3000, "linear")])
@pytest.mark.parametrize("name", svm.__all__)
def test_max_iter(name, rows, kernel):
    X, y, _ = problem(name, rows)
    with pytest.warns(ConvergenceWarning, match="max_iter=7") as caught:
        ours = getattr(svm, name)(kernel=kernel, max_iter=7).fit(X, y)
    assert np.all(ours.n_iter_ == 7)
    assert ours.fit_status_ == 1
    assert [warning.filename for warning in caught] == [__file__]


def test_cache_size_does_not_change_the_model():
    X, y, _ = problem("SVR", 2000)
    assert_array_equal(svm.SVR(cache_size=1).fit(X, y).dual_coef_, svm.SVR().fit(X, y).dual_coef_)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("name", svm.__all__)
def test_a_pickle_answers_alike_and_holds_the_vectors_once(name, form):
    X, y, fresh = problem(name, 600)
    X, fresh = np.tile(X, 20), np.tile(fresh, 20)
    ours = getattr(svm, name)().fit(form(X), y)
    pickled = pickle.dumps(ours)
    assert_array_equal(decisions(pickle.loads(pickled), fresh), decisions(ours, fresh))
    assert len(pickled) < 1.3 * len(pickle.dumps(ours.support_vectors_))


def test_notes_and_errors_name_our_parameters():
    X, y, _ = problem("SVC")
    with pytest.warns(KernwrightWarning, match="nearly a constant.*raise C.*gamma") as caught:
        svm.SVC(gamma=1e-9).fit(X, y)
    assert caught[0].filename == __file__
    with pytest.raises(ValueError, match=r"X: row \d+: .*overflows.*gamma, coef0, degree or depth"):
        svm.SVC(kernel="poly", gamma=1e30).fit(X, y)
    with pytest.raises(ValueError, match=r'nu is infeasible: "fig" is so much rarer'):
        svm.NuSVC().fit(X, ["fig", *y[1:]])


def test_a_failed_fit_leaves_no_model():
    X, y, _ = problem("SVC")
    ours = svm.SVC().fit(X, y)
    with pytest.raises(ValueError, match="overflows"):
        ours.set_params(kernel="poly", gamma=1e30).fit(X[:, :2], y)
    with pytest.raises(NotFittedError):
        ours.predict(X[:, :2])
