"""The installed package holds what a user needs."""

import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from tables import REPOSITORY, command

import kernwright
from kernwright._program import program

DISTRIBUTION = metadata.distribution("kernwright")


def test_one_copy_of_the_program_is_the_command_and_the_worker():
    assert program().parent == Path(sysconfig.get_path("scripts")).resolve()
    large = [file.name for file in DISTRIBUTION.files if (file.size or 0) > 1 << 20]
    assert large == [program().name]


def test_the_version_is_the_programs():
    assert command("--version").split()[-1] == kernwright.__version__


def test_only_three_packages_are_needed():
    names = [requirement.partition(">=")[0] for requirement in DISTRIBUTION.requires]
    assert sorted(names) == ["numpy", "scikit-learn", "scipy"]


def test_the_licences_come_along():
    for module, words in {
        "github.com/kernwright/kernwright": "The Kernwright authors",
        "gonum.org/v1/gonum": "The Gonum Authors",
        "go": "The Go Authors",
    }.items():
        assert words in DISTRIBUTION.read_text(f"licenses/{module}/LICENSE")


def test_there_is_no_sdist(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path]
    done = subprocess.run(build, cwd=REPOSITORY / "python", capture_output=True, text=True)
    assert "there is no sdist" in done.stderr
    assert done.returncode != 0
    assert list(tmp_path.iterdir()) == []
