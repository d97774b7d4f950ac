"""KernelRidge against scikit-learn's."""

import pickle

import numpy as np
import pytest
import scipy.sparse
import sklearn.kernel_ridge
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import kernel_metrics, rbf_kernel

from kernwright import KernelRidge, KernwrightWarning

pytestmark = pytest.mark.filterwarnings("ignore:Singular matrix", "ignore:.*not positive definite")

FRESH = np.random.default_rng(1).random((20, 4))


@pytest.fixture(params=[60, 340], ids=["dense", "iterated"])
def X(request):
    return np.random.default_rng(0).random((request.param, 4))


@pytest.fixture
def Y(X):
    random = np.random.default_rng(2)
    return 10 + np.sin(X @ random.normal(size=(4, 3))) + 0.1 * random.normal(size=(len(X), 3))


def uneven(X):
    return np.random.default_rng(3).uniform(0.1, 5, len(X)) * (np.arange(len(X)) % 5 > 0)


def assert_close(found, expected, **tolerances):
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert_allclose(found, expected, **tolerances)


def assert_same(X, y, fresh, sample_weight=None, **parameters):
    ours = KernelRidge(**parameters).fit(X, y, sample_weight)
    theirs = sklearn.kernel_ridge.KernelRidge(**parameters).fit(X, y, sample_weight)
    size = np.abs(theirs.dual_coef_).max()
    assert_close(ours.dual_coef_, theirs.dual_coef_, atol=1e-6 * size)
    assert_close(ours.predict(fresh), theirs.predict(fresh), rtol=1e-6)
    assert_array_equal(pickle.loads(pickle.dumps(ours)).predict(fresh), ours.predict(fresh))


@pytest.mark.parametrize("parameters", [{}, {"gamma": 0.7, "coef0": 0.5, "degree": 2}], ids=str)
@pytest.mark.parametrize("kernel", kernel_metrics())
def test_each_kernel(X, Y, kernel, parameters):
    if kernel == "chi2":  # scikit-learn's has no default
        parameters = {"gamma": 1, **parameters}
    assert_same(X, Y[:, 0], FRESH, kernel=kernel, alpha=0.01, **parameters)


@pytest.mark.parametrize(
    "weights", [lambda X: None, lambda X: 2.5, uneven], ids=["none", "one", "each"]
)
@pytest.mark.parametrize(
    ("kernel", "alpha"), [("rbf", 0.1), ("rbf", [0.1, 3, 0.1]), ("additive_chi2", 0.1)], ids=str
)
def test_several_targets(X, Y, kernel, alpha, weights):
    assert_same(X, Y, FRESH, weights(X), kernel=kernel, alpha=alpha)


def test_a_column_of_targets_stays_a_column(X, Y):
    assert_same(X, Y[:, :1], FRESH)


@pytest.mark.parametrize("form", [scipy.sparse.csr_array, scipy.sparse.csc_matrix])
def test_sparse_rows(X, Y, form):
    wide = scipy.sparse.random(len(X) + 20, 200, density=0.05, format="csr", random_state=0)
    assert_same(form(wide[20:]), Y, form(wide[:20]), kernel="rbf", gamma=0.2)


@pytest.mark.parametrize("targets", [slice(3), 0], ids=["several", "one"])
def test_a_precomputed_kernel(X, Y, targets):
    assert_same(rbf_kernel(X), Y[:, targets], rbf_kernel(FRESH, X), uneven(X), kernel="precomputed")


def test_a_later_change_to_the_rows_reaches_no_worker(X, Y):
    ours = KernelRidge(kernel="rbf").fit(X, Y)
    X *= 2
    assert_array_equal(pickle.loads(pickle.dumps(ours)).predict(FRESH), ours.predict(FRESH))


def overlap(a, b, power):
    return np.minimum(a, b).sum() ** power


def test_kernels_that_python_computes(X, Y):
    assert_same(X[:30], Y[:30], FRESH, kernel=overlap, kernel_params={"power": 2})
    assert_same(X, Y, FRESH, kernel="poly", degree=2.5)


def test_no_ridge(X, Y):
    assert_same(X, Y, FRESH, kernel="laplacian", alpha=0)
    with pytest.warns(KernwrightWarning, match="not positive definite.*raise alpha"):
        ours = KernelRidge(alpha=0).fit(X, Y)
    assert_allclose(ours.predict(FRESH), FRESH @ np.linalg.lstsq(X, Y, rcond=None)[0])


@pytest.mark.parametrize("alpha", [1e-6, 1e-9, 1e-12])
def test_a_tiny_ridge(X, alpha):
    smooth = np.sin(X.sum(axis=1))
    theirs = sklearn.kernel_ridge.KernelRidge(alpha, kernel="rbf").fit(X, smooth)
    found = KernelRidge(alpha, kernel="rbf").fit(X, smooth).predict(FRESH)
    assert_allclose(found, theirs.predict(FRESH), atol=1e-6)


def test_layers(X, Y):
    def layered(a):
        return np.exp(rbf_kernel(a, X, gamma=2) - 1)

    theirs = sklearn.kernel_ridge.KernelRidge(kernel="precomputed").fit(layered(X), Y)
    ours = KernelRidge(kernel="rbf", gamma=2, depth=1).fit(X, Y)
    assert_allclose(ours.predict(FRESH), theirs.predict(layered(FRESH)))


@pytest.mark.parametrize("alpha", [[1, 2], [1, -1, 1], [1, np.nan, 1]], ids=str)
def test_bad_alpha(X, Y, alpha):
    with pytest.raises(ValueError, match="alpha"):
        KernelRidge(alpha).fit(X, Y)


@pytest.mark.parametrize("targets", [slice(3), 0], ids=["several", "one"])
def test_an_overflow_is_an_error(X, Y, targets):
    with pytest.raises(ValueError, match="overflows"):
        KernelRidge(kernel="poly").fit(1e200 * X, Y[:, targets])
    with pytest.raises(ValueError, match="overflows"):
        KernelRidge(kernel="poly").fit(X, Y[:, targets]).predict(1e200 * FRESH)
