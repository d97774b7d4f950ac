"""A model moves between Python, the command line, Go and ONNX, and gives the same answers."""

import io
import shutil
import subprocess
import sys

import joblib
import numpy as np
import onnxruntime
import pandas as pd
import pytest
import scipy.sparse
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import dump_svmlight_file
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import REPOSITORY, blobs, command, command_numbers, grades, shops

from kernwright import AutoClassifier, AutoRegressor, KernelRidge, load
from kernwright.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

# A graph computes in float64, as the SVMs and kernel ridge do on so few rows. Other models may use
# float32, which an Auto estimator holds to a tenth of its tolerance of 1e-4.
FLOAT64_ROUNDING = 1e-9
ROUNDING = 1e-5

ESTIMATORS = [
    SVC(probability=True, random_state=0),
    SVC(kernel="linear"),
    NuSVC(kernel="l1", depth=1),
    SVR(kernel="poly"),
    NuSVR(),
    OneClassSVM(),
    KernelRidge(kernel="rbf"),
    AutoClassifier(),
    AutoRegressor(),
]


def command_table(*arguments):
    return pd.read_csv(io.StringIO(command(*arguments)), float_precision="round_trip")


def run_onnx(path, inputs):
    session = onnxruntime.InferenceSession(path)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, inputs), strict=True))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_every_estimator_is_saved_and_exported(estimator, classes, tmp_path):
    X, labels, target = blobs(60, classes)
    new = blobs(40, seed=1)[0]
    names = list("abcd") if classes == 2 else None
    wrap = (lambda rows: pd.DataFrame(rows, columns=names)) if names else np.asarray
    model = clone(estimator).fit(wrap(X), target if is_regressor(estimator) else 7 - 3 * labels)
    expected = model.predict(wrap(new))
    model.save(tmp_path / "m.kw")
    model.to_onnx(str(tmp_path / "m.onnx"))
    rows = pd.DataFrame(new, columns=names)
    rows = rows.iloc[:, ::-1] if names else rows
    rows.to_csv(tmp_path / "new.csv", index=False, header=bool(names))

    loaded = load(tmp_path / "m.kw")
    graph = run_onnx(tmp_path / "m.onnx", {"input": new})
    assert_allclose(command_numbers("predict", tmp_path / "m.kw", tmp_path / "new.csv"), expected)
    assert_allclose(loaded.predict(rows), expected, rtol=1e-12)
    rounding = ROUNDING if isinstance(model, AutoClassifier | AutoRegressor) else FLOAT64_ROUNDING
    assert_allclose(graph["prediction"], expected, rtol=0, atol=rounding)
    assert loaded.predict(new).dtype == expected.dtype
    assert hasattr(loaded, "predict_proba") == hasattr(model, "predict_proba")
    if hasattr(model, "predict_proba"):
        assert_allclose(loaded.predict_proba(new), model.predict_proba(wrap(new)), rtol=1e-12)
        assert_allclose(graph["probabilities"], model.predict_proba(wrap(new)), atol=rounding)
    if hasattr(model, "decision_function"):
        assert_allclose(loaded.decision_function(new), model.decision_function(wrap(new)))


def test_a_frames_model_is_exported_with_its_encoding(tmp_path):
    X, sales = shops(60)
    model = AutoClassifier().fit(X, grades(sales))
    model.to_onnx(tmp_path / "m.onnx")
    day = pd.Timedelta(days=1)
    columns = {
        "area": X.area.to_numpy(),
        "city": X.city.fillna("").to_numpy(dtype=object),
        "opened": ((X.opened - pd.Timestamp(0)) / day).to_numpy(),
        "wait": (X.wait / day).to_numpy(),
        "staff": X.staff.to_numpy(dtype=float, na_value=np.nan),
        "late": X.late.astype("string").fillna("").to_numpy(dtype=object),
    }
    graph = run_onnx(tmp_path / "m.onnx", {name: c[:, None] for name, c in columns.items()})
    assert_array_equal(graph["prediction"], model.predict(X))
    assert_allclose(graph["probabilities"], model.predict_proba(X), atol=ROUNDING)


def test_sparse_and_precomputed_models_are_saved(tmp_path):
    X, y, _ = blobs(60)
    sparse = scipy.sparse.csr_matrix(X.clip(0))
    dump_svmlight_file(sparse, y, str(tmp_path / "rows"), zero_based=False)
    np.save(tmp_path / "gram.npy", X @ X.T)
    for model, rows, file in [
        (SVC(), sparse, "rows"),
        (SVC(kernel="precomputed"), X @ X.T, "gram.npy"),
    ]:
        model.fit(rows, y).save(tmp_path / "m.kw")
        expected = model.predict(rows)
        assert_array_equal(load(tmp_path / "m.kw").predict(rows), expected)
        assert_array_equal(command_numbers("predict", tmp_path / "m.kw", tmp_path / file), expected)


@pytest.mark.parametrize("trainer", [["auto"], ["train", "--probability"]], ids=" ".join)
@pytest.mark.parametrize("classes", [2, 3])
def test_the_command_lines_model_takes_a_frame(trainer, classes, tmp_path):
    X, sales = shops(90)
    y = grades(sales) if classes == 3 else grades(sales).replace("high", "low")
    table = X.assign(serial=[f"S{i}" for i in range(90)], grade=y)
    table.sort_values("grade", ascending=False).to_csv(tmp_path / "d.csv", index=False)
    command(*trainer, tmp_path / "d.csv", "-o", tmp_path / "m.kw")
    new, _ = shops(40, seed=1)
    new.to_csv(tmp_path / "new.csv", index=False)
    expected = command_table("predict", tmp_path / "m.kw", tmp_path / "new.csv", "--probability")

    model = load(tmp_path / "m.kw")
    assert model.classes_.tolist() == sorted(set(y))
    assert model.feature_names_in_.tolist() == [*X.columns, "serial"]
    assert_array_equal(model.predict(new), expected.prediction)
    probabilities = expected[[f"probability {label}" for label in model.classes_]]
    assert_allclose(model.predict_proba(new), probabilities, rtol=1e-9)
    decisions = model.decision_function(new)
    towards = probabilities if classes == 3 else probabilities.iloc[:, 1]
    assert np.corrcoef(np.ravel(decisions), np.ravel(towards))[0, 1] > 0.7

    model.save(tmp_path / "again.kw")
    assert (tmp_path / "again.kw").read_bytes() == (tmp_path / "m.kw").read_bytes()


GO_PROGRAM = """package main

import (
	"context"
	"fmt"
	"os"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	ctx, folder := context.Background(), os.Args[1]
	rows := must(data.ReadFile(folder+"/d.csv", data.ReadOptions{}))
	own, _, err := svm.Train(ctx, rows, svm.Settings{})
	must(0, err)
	must(0, own.Save(ctx, folder+"/go.kw"))
	row := map[string]data.Value{
		"area": data.Number(70), "city": data.Text("Lima"), "opened": data.Text("2021-02-03"),
		"wait": data.Number(1.5), "staff": {}, "late": data.Text("true"),
	}
	for _, m := range []*model.Model{own, must(model.LoadFile(folder + "/python.kw"))} {
		fmt.Println(must(m.NewPredictor().PredictNamed(row)).Value)
	}
}
"""


@pytest.mark.filterwarnings("ignore:.*cells are missing")
@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_models_move_to_and_from_a_go_program(tmp_path):
    X, y = shops(60)
    X.assign(sales=y).to_csv(tmp_path / "d.csv", index=False)
    ours = AutoRegressor().fit(X, y)
    ours.save(tmp_path / "python.kw")
    (tmp_path / "main.go").write_text(GO_PROGRAM)
    output = subprocess.check_output(["go", "run", tmp_path / "main.go", tmp_path], cwd=REPOSITORY)
    row = [[70, "Lima", pd.Timestamp("2021-02-03"), pd.Timedelta(hours=36), None, True]]
    answers = [model.predict(row)[0] for model in (load(tmp_path / "go.kw"), ours)]
    assert_allclose(answers, [float(word) for word in output.split()], rtol=1e-9)


@pytest.mark.filterwarnings("ignore:.*training never saw")
@pytest.mark.parametrize("name", ["classes", "calibrated", "per-class", "novelty", "table"])
def test_the_first_releases_models_give_their_recorded_answers(name):
    stem = REPOSITORY / "model" / "testdata" / "v1" / name
    expected = pd.read_csv(stem.with_suffix(".want")).prediction
    answers = load(stem.with_suffix(".kw")).predict(pd.read_csv(stem.with_suffix(".csv")))
    assert_array_equal(answers, expected)


@pytest.mark.parametrize(
    "labels",
    [
        [-1, 1],
        [False, True],
        [0.0, 2.0],
        ["a", "b"],
        ["01", "1"],
        ["2.1", "2.10"],
        [2**53, 2**53 + 1],
    ],
    ids=str,
)
def test_labels_come_back_with_their_type(labels, tmp_path):
    X, y, _ = blobs(30, classes=2)
    for estimator in (SVC(), AutoClassifier()):
        estimator.fit(X, np.array(labels)[y]).save(tmp_path / "m.kw")
        loaded = load(tmp_path / "m.kw")
        assert repr(loaded.classes_.tolist()) == repr(labels)
        assert_array_equal(loaded.predict(X), estimator.predict(X))


def test_a_loaded_model_is_not_fitted_again_unless_it_is_frozen(tmp_path):
    X, y, _ = blobs(90)
    svc = SVC().fit(X[:45], y[:45])
    svc.save(tmp_path / "m.kw")
    loaded = load(tmp_path / "m.kw")
    with pytest.raises(TypeError, match="FrozenEstimator"):
        loaded.fit(X, y)
    ours, theirs = (
        CalibratedClassifierCV(FrozenEstimator(model)).fit(X[45:], y[45:])
        for model in (loaded, svc)
    )
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


def test_the_command_converts_a_pickle(tmp_path):
    X, y, _ = blobs(60)
    pipeline = make_pipeline(StandardScaler(), sklearn.svm.SVC()).fit(X, y)
    joblib.dump(pipeline, tmp_path / "m.joblib")
    convert = [sys.executable, "-m", "kernwright.to_npz", "m.joblib", "m.npz"]
    done = subprocess.run(convert, cwd=tmp_path, capture_output=True, check=True)
    assert done.stderr == b""
    decisions = load(tmp_path / "m.npz").decision_function(X)
    assert_allclose(decisions, pipeline.decision_function(X), atol=ROUNDING)


def test_a_relative_path_is_from_the_current_folder(tmp_path, monkeypatch):
    X, _, y = blobs(30)
    model = SVR().fit(X, y)
    monkeypatch.chdir(tmp_path)
    model.save("modèle.kw")
    assert [path.name for path in tmp_path.iterdir()] == ["modèle.kw"]


def test_what_cannot_be_read_or_written_is_an_error(tmp_path):
    X, y, _ = blobs(30)
    (tmp_path / "text").write_text("no model")
    with pytest.raises(ValueError, match="text: not a Kernwright model"):
        load(tmp_path / "text")
    with pytest.raises(FileNotFoundError):
        load(tmp_path / "absent.kw")
    with pytest.raises(OSError, match="absent"):
        SVC().fit(X, y).save(tmp_path / "absent" / "m.kw")
    with pytest.raises(NotFittedError):
        AutoRegressor().save(tmp_path / "m.kw")
    for model, target, reason in [
        (SVC(break_ties=True), y, "break_ties"),
        (SVC(kernel=lambda a, b: a @ b.T), y, "callable"),
        (KernelRidge(), X, "one target"),
    ]:
        with pytest.raises(ValueError, match=reason):
            model.fit(X, target).to_onnx(tmp_path / "m.onnx")
    assert [path.name for path in tmp_path.iterdir()] == ["text"]
