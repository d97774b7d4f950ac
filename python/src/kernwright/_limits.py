"""The parameters that the long calls share."""

import math
import numbers
import sys
from typing import TypeAlias

import numpy as np
from sklearn.utils import check_random_state, check_scalar

from ._message import Request

RandomState: TypeAlias = int | np.random.RandomState | None

_SEEDS = 2**32
_LONGEST_SECONDS = 1e9  # which Go can count in nanoseconds


def limits(
    random_state: RandomState, memory: int | None, time_limit: float | None = None
) -> Request:
    """Check the parameters, and return them as the worker takes them. To it, 0 is the default."""
    return {
        "seed": _seed(random_state),
        "memory": count(memory, "memory"),
        "seconds": min(positive(time_limit, "time_limit"), _LONGEST_SECONDS),
    }


def count(value: int | None, name: str) -> int:
    """Return a whole number above 0, or 0 for None."""
    if value is None:
        return 0
    return int(check_scalar(value, name, numbers.Integral, min_val=1, max_val=sys.maxsize))


def positive(value: float | None, name: str) -> float:
    """Return a finite number above 0, or 0 for None."""
    if value is None:
        return 0
    check_scalar(value, name, numbers.Real)
    if not 0 < value < math.inf:
        raise ValueError(f"{name} must be a finite number above 0, not {value}")
    return float(value)


def _seed(random_state: RandomState) -> int:
    """Return an integer itself, so that it means what the command line's seed does."""
    if random_state is None:
        return 0
    generator = check_random_state(random_state)
    if isinstance(random_state, numbers.Integral):
        return int(random_state) or _SEEDS
    return int(generator.randint(1, _SEEDS, dtype=np.int64))
