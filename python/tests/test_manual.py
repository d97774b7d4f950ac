"""The examples in the README and the manual run as they stand."""

import re
import shutil
import subprocess
import sys

import pytest
from tables import REPOSITORY


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page, tmp_path):
    text = (REPOSITORY / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert blocks
    shutil.copytree(REPOSITORY / "examples" / "pumps", tmp_path / "examples" / "pumps")
    script = [sys.executable, "-W", "error::UserWarning", "-c", "\n".join(blocks)]
    subprocess.run(script, cwd=tmp_path, check=True)
