import shutil

import nbformat
import pytest

from tools.course.lab import prepare


@pytest.fixture
def release(reference):
    """The oldest release's files, unless a test is marked `every_release`."""
    return reference / "release_0.2.0"


@pytest.fixture
def folders(release, tmp_path):
    """The submissions and the grades of a course that was begun with that release."""
    shutil.unpack_archive(release / "grades.zip", tmp_path)
    return tmp_path / "submissions", tmp_path / "grades"


@pytest.fixture
def nothing_new(tmp_path):
    """A folder of submissions that starts no kernel."""
    (tmp_path / "nothing new" / "nobody").mkdir(parents=True)
    return tmp_path / "nothing new"


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """The folder that `make lab` opens."""
    prepare(folder := tmp_path_factory.mktemp("lab"))
    return folder


@pytest.fixture(scope="session")
def blank(lab):
    """Return an assignment as students get it."""
    folder = lab / "assignments" / "student"
    return lambda name: nbformat.read(folder / f"{name}.ipynb", as_version=4)
