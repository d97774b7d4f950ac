"""Find the kernwright program that was installed with this package."""

import sys
from functools import cache
from importlib import metadata
from pathlib import Path

NAME = "kernwright.exe" if sys.platform == "win32" else "kernwright"


@cache
def program() -> Path:
    """Return the program's path.

    The PATH is not searched, as another release there may speak another protocol.
    """
    for distribution in metadata.distributions(name="kernwright"):
        recorded = [file for file in distribution.files or [] if file.name == NAME]
        places = [distribution.locate_file(file) for file in recorded]
        # pip install --target moves the program after it has recorded its place.
        places.append(distribution.locate_file(f"bin/{NAME}"))
        for place in places:
            path = Path(str(place)).resolve()
            if path.is_file():
                return path
    raise FileNotFoundError("the kernwright program is missing; install the package with pip")
