"""The manners of the worker processes."""

import _thread
import gc
import inspect
import json
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from kernwright import WorkerError, _message, _worker
from kernwright.svm import SVC, SVR

random = np.random.default_rng(0)
X = random.normal(size=(120, 4))
Y = X[:, 0] * X[:, 1]
PATIENCE = 60  # seconds, for what should take far less

needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork or signals")


def endless():
    """A fit of many minutes."""
    noise = np.random.default_rng(0).normal(size=(40_000, 5))
    SVR(C=1e6, n_jobs=1, verbose=True).fit(noise[:, 1:], noise[:, 0])


def answers(cost=1):
    return SVR(C=cost).fit(X, Y).predict(X)


@pytest.fixture(autouse=True)
def worker():
    """Start each test with one idle worker, which has no models."""
    _worker.stop_idle()
    started = _worker._take()
    _worker._idle.append(started)
    return started


@pytest.fixture
def sent(monkeypatch):
    """The JSON of each request."""
    requests = []
    write = _message.write

    def record(pipe, text, arrays):
        requests.append(json.loads(text))
        write(pipe, text, arrays)

    monkeypatch.setattr(_message, "write", record)
    return requests


@pytest.fixture
def at_first_pulse(monkeypatch):
    """Run a function on another thread, once a call is under way."""

    def arrange(function):
        thread = threading.Thread(target=function)
        read = _message.read

        def read_then_start(pipe):
            message = read(pipe)
            if "done" in message and thread.ident is None:
                thread.start()
            return message

        monkeypatch.setattr(_message, "read", read_then_start)

    return arrange


@pytest.fixture
def interruptible():
    """Heed Ctrl-C, which a job that a script starts in the background is set to ignore."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
def test_an_interrupt_ends_a_fit_and_its_worker(worker, at_first_pulse):
    fitted = SVR().fit(X, Y)
    expected = fitted.predict(X)
    # As in a notebook on Windows, no signal breaks the read.
    at_first_pulse(lambda: (time.sleep(0.02), _thread.interrupt_main()))
    with pytest.raises(KeyboardInterrupt):
        endless()
    assert worker.process.returncode is not None
    assert_array_equal(fitted.predict(X), expected)
    assert_array_equal(answers(), expected)


def test_a_worker_that_dies_in_a_call_is_an_exception(worker, at_first_pulse):
    expected = answers()
    at_first_pulse(worker.process.kill)
    with pytest.raises(WorkerError, match="died"):
        endless()
    assert_array_equal(answers(), expected)


def test_a_worker_that_dies_before_it_has_read_the_request(worker, monkeypatch):
    write = _message.write

    def kill_first(*arguments):
        worker.process.kill()
        worker.process.wait()
        write(*arguments)

    monkeypatch.setattr(_message, "write", kill_first)
    with pytest.raises(WorkerError, match="died"):
        answers()


def test_a_worker_that_dies_while_idle_is_replaced(worker):
    fitted = SVR().fit(X, Y)
    expected = fitted.predict(X)
    worker.process.kill()
    worker.process.wait()
    assert_array_equal(fitted.predict(X), expected)


def test_a_program_that_cannot_start(monkeypatch, tmp_path):
    _worker.stop_idle()
    monkeypatch.setattr(_worker, "program", lambda: tmp_path / "missing")
    with pytest.raises(WorkerError, match="cannot start"):
        answers()


def test_an_error_keeps_the_worker(worker):
    with pytest.raises(ValueError, match="overflows"):
        SVR(kernel="poly", gamma=1e30).fit(X, Y)
    assert _worker._idle == [worker]


def start(script):
    """Start Python, and return once its fit has run for a second."""
    imports = "import numpy as np\nfrom kernwright.svm import SVR\n"
    process = subprocess.Popen(
        [sys.executable, "-c", imports + inspect.getsource(endless) + script],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
    )
    shown = b""
    while not re.search(rb"in [1-9]\d* s", shown):
        more = process.stdout.read(100)
        assert more, process.stderr.read()
        shown += more
    return process


# A worker shares its parent's standard error, so communicate returns only when both have ended.


@needs_posix
def test_ctrl_c_in_a_terminal_and_then_a_normal_exit():
    process = start("""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    endless()
except KeyboardInterrupt:
    print(SVR().fit([[0], [1]], [3, 5]).predict([[0.5]]).round(3))
""")
    os.killpg(process.pid, signal.SIGINT)
    output, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, output.split()[-1], errors) == (0, b"[4.]", b"")


def test_killing_python_ends_busy_and_idle_workers():
    process = start("""
from kernwright import _worker
_worker._idle.extend([_worker._take(), _worker._take()])
endless()
""")
    process.kill()
    _, errors = process.communicate(timeout=PATIENCE)
    assert b"panic" not in errors


def in_child(fitted, results):
    results.put((fitted.predict(X), answers(), [w.process.pid for w in _worker._workers]))


@needs_posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_another_thread_is_in_a_call(worker, at_first_pulse):
    fitted = SVR().fit(X, Y)
    under_way = threading.Event()
    at_first_pulse(under_way.set)
    with ThreadPoolExecutor() as threads:
        busy = threads.submit(endless)
        try:
            assert under_way.wait(PATIENCE)
            expected = fitted.predict(X)  # in a second worker, which is then idle
            context = multiprocessing.get_context("fork")
            results = context.Queue()
            child = context.Process(target=in_child, args=(fitted, results))
            child.start()
            predicted, refitted, pids = results.get(timeout=PATIENCE)
            child.join()
            assert not busy.done()
            assert [w.process.poll() for w in _worker._workers] == [None, None]
            assert not {w.process.pid for w in _worker._workers} & set(pids)
        finally:
            worker.process.kill()
    assert_array_equal([predicted, refitted, fitted.predict(X)], [expected] * 3)


def test_threads_share_an_estimator():
    fitted = SVR().fit(X, Y)
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda row: fitted.predict(row[None])[0], X))
    assert_array_equal(found, fitted.predict(X))
    assert 1 <= len(_worker._workers) <= 4


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("backend", ["threading", "multiprocessing", "loky"])
def test_joblib(backend):
    estimators = [SVR(C=cost) for cost in (0.5, 1, 2, 4)]
    fitted = joblib.Parallel(2, backend)(joblib.delayed(e.fit)(X, Y) for e in estimators)
    assert_array_equal([f.predict(X) for f in fitted], [answers(e.C) for e in estimators])


def test_the_thread_limit_in_joblibs_processes():
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        limits = joblib.Parallel(2)(joblib.delayed(_worker.thread_count)(n) for n in (None, -1, 3))
    assert limits == [1, 1, 3]


@pytest.mark.parametrize(
    ("limit", "n_jobs", "threads"),
    [("", None, 0), ("x", -1, 0), ("3", None, 3), ("4,2", -2, 3), ("4", -9, 1), ("1", 2, 2)],
)
def test_each_call_tells_the_worker_its_threads(monkeypatch, sent, limit, n_jobs, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", limit)
    SVR(n_jobs=n_jobs).fit(X, Y).predict(X)
    assert [request["threads"] for request in sent] == [threads, threads]


@pytest.mark.parametrize("n_jobs", [True, np.int64(1)])
def test_any_kind_of_integer_counts_threads(sent, n_jobs):
    SVR(n_jobs=n_jobs).fit(X, Y)
    assert [request["threads"] for request in sent] == [1]


def test_a_model_is_sent_only_to_a_worker_that_lacks_it(sent):
    fitted = SVR().fit(X, Y)
    for estimator in (fitted, pickle.loads(pickle.dumps(fitted))):
        estimator.predict(X[:1])
        estimator.predict(X[:1])
    decide = ["model.decide"] * 2
    assert [request["call"] for request in sent] == ["svm.fit", *decide, "svm.make", *decide]


@pytest.mark.parametrize("bound", ["MOST_MODELS", "MOST_MODEL_BYTES"])
def test_a_worker_keeps_only_the_models_last_used(worker, monkeypatch, bound):
    fitted = [SVR().fit(X, Y)]
    (size,) = (kept.size for kept in worker.kept.values())
    monkeypatch.setattr(_worker, bound, 3 if bound == "MOST_MODELS" else 2 * size)
    expected = fitted[0].predict(X)
    for _ in range(5):
        fitted.append(SVR().fit(X, Y))
        fitted[0].predict(X)
    assert set(worker.kept) == {fitted[i]._model.key.number for i in (0, 4, 5)}

    dropped = {"model": fitted[1]._model.key.number, "x": _message.matrix(X), "want": "value"}
    with pytest.raises(ValueError, match="no model"):
        _worker.call("model.decide", dropped)
    assert_array_equal([estimator.predict(X) for estimator in fitted], [expected] * 6)


def test_a_worker_drops_the_models_of_estimators_that_are_gone(worker):
    SVR().fit(X, Y)
    gc.collect()
    fitted = SVR().fit(X, Y)
    assert list(worker.kept) == [fitted._model.key.number]


def test_progress_goes_to_pythons_own_output(capsys):
    SVC().fit(X, Y > 0)
    assert capsys.readouterr().out == ""
    SVC(verbose=True).fit(X, Y > 0)
    assert re.fullmatch(r"(\rSVC: +\d+% in \d+ s)*\rSVC: 100% in \d+ s\n", capsys.readouterr().out)
