import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel
from tables import blobs, command_json, shops

from kernwright import mmd, thin

FIXED = {"kernel": "gaussian,rate=0.2", "scale": "none"}


def slow_mmd(X, x_weight, Y, y_weight):
    signed = np.concatenate([x_weight / x_weight.sum(), -y_weight / y_weight.sum()])
    return np.sqrt(signed @ rbf_kernel(np.vstack([X, Y]), gamma=0.2) @ signed)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array, pd.DataFrame])
def test_the_distances_are_the_formulas(form):
    X = blobs(200)[0]
    weights = np.random.default_rng(0).random(200)
    coreset = thin(form(X), 12, sample_weight=weights, **FIXED)
    expected = slow_mmd(X, weights, X[coreset.rows], coreset.weights)
    assert len(coreset.rows) == 12
    assert coreset.mmd == pytest.approx(expected)
    assert coreset.mmd < coreset.random_mmd
    both = {"x_weight": weights, "y_weight": coreset.weights}
    compared = mmd(form(X), form(X[coreset.rows]), **both, **FIXED)
    assert (compared.mmd, compared.p_value) == (pytest.approx(expected), None)


def test_frames_give_the_command_lines_results(tmp_path):
    first, second = shops(120)[0], shops(80, seed=1)[0].iloc[:, ::-1]
    first.assign(row=range(120)).to_csv(tmp_path / "rows.csv", index=False)
    first.to_csv(tmp_path / "first.csv", index=False)
    second.to_csv(tmp_path / "second.csv", index=False)

    flags = ["--points", 10, "--equal-weights", "--ignore", "area,row", "-o", tmp_path / "few.csv"]
    result = command_json("thin", tmp_path / "rows.csv", *flags)
    coreset = thin(first, 10, equal_weights=True, ignore="area")
    assert_array_equal(coreset.rows, pd.read_csv(tmp_path / "few.csv").row)
    assert_allclose(coreset.weights, 0.1)
    assert (coreset.mmd, coreset.kernel) == (pytest.approx(result["mmd"]), result["kernel"])

    flags = ["--permutations", 99, "--seed", 5, "--categorical", "staff", "--sample", 70]
    result = command_json("mmd", tmp_path / "first.csv", tmp_path / "second.csv", *flags)
    second = second.astype({"staff": "category"})
    compared = mmd(first, second, permutations=99, random_state=5, sample=70)
    assert (compared.mmd, compared.p_value) == pytest.approx((result["mmd"], result["p_value"]))


def test_bad_arguments_are_errors():
    X = blobs(20)[0]
    with pytest.raises(ValueError, match="points == 0"):
        thin(X, 0)
    with pytest.raises(ValueError, match=r"^kernel .*unknown name"):
        thin(X, 5, kernel="gauss!")
    with pytest.raises(ValueError, match=r"^unknown scale"):
        thin(X, 5, scale="robust")
    with pytest.raises(ValueError, match="19 weights for 20 rows"):
        thin(X, 5, sample_weight=np.ones(19))
    with pytest.raises(ValueError, match="Y"):
        mmd(X, X[:, :3])
