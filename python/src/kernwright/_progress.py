"""A line of progress that rewrites itself, in a terminal or a notebook."""

import time
from types import TracebackType


class Progress:
    """Shows the share of a call that is done, under a title. Without one it shows nothing.

    It writes to ``sys.stdout`` as that is at the time, which a notebook replaces.
    """

    def __init__(self, title: str | None) -> None:
        self._title = title
        self._start = time.monotonic()
        self._line = ""

    def __enter__(self) -> "Progress":
        self.show(0)
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if not self._title:
            return
        if error is None:
            self.show(1)
        print(flush=True)

    def show(self, done: float) -> None:
        if not self._title:
            return
        line = f"{self._title}: {int(100 * done):3d}% in {time.monotonic() - self._start:.0f} s"
        if line != self._line:
            print("\r" + line, end="", flush=True)
            self._line = line
