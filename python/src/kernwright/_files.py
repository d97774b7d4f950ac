"""The methods that write a fitted estimator as the command line's files."""

import os
from pathlib import Path
from typing import TypeAlias

from sklearn.utils.validation import check_is_fitted

from ._message import Model, Request
from ._worker import call

StrPath: TypeAlias = str | os.PathLike[str]


class FilesMixin:
    """Gives `save` and `to_onnx` to an estimator that has a worker's model once it is fitted."""

    _model: Model

    def save(self, path: StrPath) -> None:
        """Write the model as a .kw file, for `kernwright.load`, the command line and Go.

        Parameters
        ----------
        path : str or path-like
            The file, which appears whole or not at all.
        """
        self._write(path, onnx=False)

    def to_onnx(self, path: StrPath) -> None:
        """Write the model as an ONNX graph, with its encoding and decision rule inside.

        Parameters
        ----------
        path : str or path-like
            The file, which appears whole or not at all.
        """
        self._write(path, onnx=True)

    def _write(self, path: StrPath, onnx: bool) -> None:
        absolute = os.fsencode(Path(path).absolute())  # as the worker stays in its first folder
        call("model.save", {"source": self._source(), "path": absolute, "onnx": onnx})

    def _source(self) -> Request:
        """Return the model, with the names of the columns that it was fitted to."""
        check_is_fitted(self)
        self._check_saveable()
        names = getattr(self, "feature_names_in_", None)
        return {"model": self._model, "columns": None if names is None else names.tolist()}

    def _check_saveable(self) -> None:
        """Raise ValueError if the model alone would not give the estimator's answers."""
