"""The messages between Python and a worker. Go's side, in cmd/internal/worker, describes them."""

import errno
import io
import itertools
import json
import struct
from collections.abc import Mapping, Sequence
from typing import IO, Any, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

Value: TypeAlias = (
    "bool | int | float | str | bytes | np.generic | NDArray[Any] | Model"
    " | Sequence[Value] | Mapping[str, Value] | None"
)
Request: TypeAlias = Mapping[str, Value]
Reply: TypeAlias = dict[str, Any]
Matrix: TypeAlias = NDArray[Any] | scipy.sparse.csr_array | scipy.sparse.csr_matrix

_WORD_BYTES = 8
_JOINED_BYTES = 1 << 16  # up to which a copy costs less than another write
_LONGEST_WRITE = 1 << 24  # between which Windows can see a Ctrl-C


class Key:
    """The name of a model in the workers. They drop the model once its key is garbage."""

    _numbers = itertools.count(1)

    def __init__(self) -> None:
        self.number = next(self._numbers)


class Model:
    """A model that any worker can make, by the call ``name`` with ``request``.

    In another request it stands for its key, and the worker makes it first if it must.
    Give ``key`` for a model that a worker has just been told to keep.
    """

    def __init__(self, name: str, request: Request, key: Key | None = None) -> None:
        self.name = name
        self.request = request
        self.key = key or Key()

    def __reduce__(self) -> tuple[type["Model"], tuple[str, Request]]:
        return Model, (self.name, self.request)  # a key means nothing in another process


def matrix(X: Matrix) -> Request:
    """Return a dense or CSR matrix of float32 or float64, as the worker takes it."""
    rows, columns = X.shape
    if isinstance(X, np.ndarray):
        return {"rows": rows, "columns": columns, "values": X}
    if not X.has_canonical_format or len(X.data) > X.nnz:
        X = X.copy()
        X.sum_duplicates()
    return {
        "rows": rows,
        "columns": columns,
        "values": X.data,
        "start": X.indptr.astype(np.int64, copy=False),
        "index": X.indices.astype(np.int32, copy=False),
    }


class Body:
    """A request as JSON, with the arrays and the models that it refers to."""

    def __init__(self, request: Request) -> None:
        self.arrays: list[NDArray[np.uint8]] = []
        self.models: list[Model] = []
        self.text = json.dumps(request, default=self._refer, allow_nan=False)

    def _refer(self, value: object) -> object:
        if isinstance(value, bytes):
            value = np.frombuffer(value, dtype=np.uint8)
        if isinstance(value, np.ndarray):
            kind = value.dtype.type
            self.arrays.append(np.ascontiguousarray(value, dtype=kind).ravel().view(np.uint8))
            return {"$array": len(self.arrays) - 1, "type": kind.__name__, "shape": value.shape}
        if isinstance(value, Model):
            self.models.append(value)
            return value.key.number
        if isinstance(value, np.generic):
            return value.item()
        raise TypeError(f"cannot send a {type(value).__name__} to the worker")


def write(pipe: IO[bytes], text: str, arrays: Sequence[NDArray[np.uint8]]) -> None:
    """Write a message to an unbuffered pipe, or raise EOFError if that has no reader."""
    parts = [memoryview(text.encode()), *(array.data for array in arrays)]
    lengths = [len(part) for part in parts]
    parts.insert(0, memoryview(struct.pack(f"={1 + len(lengths)}Q", len(lengths), *lengths)))
    if sum(lengths) <= _JOINED_BYTES:
        parts = [memoryview(b"".join(parts))]
    try:
        for part in parts:
            while part:
                part = part[pipe.write(part[:_LONGEST_WRITE]) :]
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.EINVAL):  # the second on Windows
            raise EOFError from error
        raise


def read(pipe: io.BufferedIOBase) -> Reply:
    """Read a message, or raise EOFError. Each of its arrays has memory of its own."""
    (count,) = _read_words(pipe, 1)
    text_length, *lengths = _read_words(pipe, count)
    text = _read_exactly(pipe, text_length)
    arrays = [np.empty(length, dtype=np.uint8) for length in lengths]
    for array in arrays:
        if pipe.readinto(array.data) < len(array):
            raise EOFError

    def resolve(fields: Reply) -> Reply | NDArray[Any]:
        if "$array" not in fields:
            return fields
        part: int = fields["$array"]
        return arrays[part].view(fields["type"]).reshape(fields["shape"])

    message: Reply = json.loads(text, object_hook=resolve)
    return message


def _read_words(pipe: io.BufferedIOBase, count: int) -> tuple[int, ...]:
    return struct.unpack(f"={count}Q", _read_exactly(pipe, _WORD_BYTES * count))


def _read_exactly(pipe: io.BufferedIOBase, length: int) -> bytes:
    data = pipe.read(length)
    if len(data) < length:
        raise EOFError
    return data
