"""Writes the arrays of NumPy's own types that numpy_test.go reads."""

import numpy as np

x = np.arange(6.0).reshape(3, 2)
np.savez(
    "targets.npz",
    x=x,
    big=np.array([2**63 + 1, 2**63 + 2, 7], "u8"),
    negative=np.array([-(2**60) - 1, -(2**60) - 2, 7], ">i8"),
    strings=np.array(["042", "42", "NA"]),
    booleans=np.array([True, False, True]),
    singles=np.array([0.1, -999.9, 1e-30], "f4"),
    months=np.array(["1969-12", "2021-02", "NaT"], "M8[M]"),
    weeks=np.array([0, 1, -1], "M8[2W]"),
    instants=np.array(
        ["1969-12-31T23:59:59.5", "2021-02-03T04:05:06.000000007", "2021-02-03"], "M8[ns]"
    ),
    hours=np.array([36, -6, "NaT"], "m8[h]"),
    micros=np.array([86_400_000_000, 21_600_000_000, 0], "m8[us]"),
)
groups = np.array([1, 2, 3])
np.savez("objects.npz", X=x, y=np.array(["a", "b", "a"], object), groups=groups)
np.savez("one-hot.npz", X=x, y=np.eye(3), groups=groups)
np.save("marks.npy", np.array([[-999.9, 0], [0.1, 1], [0.3, 0]], "f4"))
