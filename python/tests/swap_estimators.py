"""A pytest plugin that puts our estimators in place of scikit-learn's, for its own tests."""

import pytest
import sklearn.kernel_ridge
import sklearn.svm
from sklearn.svm._base import BaseLibSVM

import kernwright.kernel_ridge
import kernwright.svm


def refuse(self, *args, **kwargs):
    pytest.fail(f"this test ran scikit-learn's own {type(self).__name__}")


def pytest_configure():
    # Before the tests are imported, as some name the classes at the top or in their parameters.
    BaseLibSVM.fit = refuse
    sklearn.kernel_ridge.KernelRidge.fit = refuse
    sklearn.kernel_ridge.KernelRidge = kernwright.kernel_ridge.KernelRidge
    for name in kernwright.svm.__all__:
        setattr(sklearn.svm, name, getattr(kernwright.svm, name))
