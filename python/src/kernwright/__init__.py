"""Kernel machines with scikit-learn's interface."""

from . import svm
from ._worker import KernwrightWarning, WorkerError
from .kernel_ridge import KernelRidge

__all__ = ["KernelRidge", "KernwrightWarning", "WorkerError", "svm"]
