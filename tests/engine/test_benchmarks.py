"""The benchmarks time the engine that they say they do."""

import sys

import pytest

from benchmarks.release import LAST_RELEASE, extracted, import_engine_from
from tests.support import ROOT, run


def test_the_release_is_imported_in_place_of_todays_engine():
    with extracted(LAST_RELEASE, "minitorch") as folder:
        if folder is None:
            pytest.skip("this checkout lacks the release's commit")
        script = (
            "import pathlib, sys, benchmarks.engines as engines;"
            "engines.import_engine_from(pathlib.Path(sys.argv[1]));"
            "print(sys.modules['minitorch.tensors'].__file__)"
        )
        assert run(sys.executable, "-c", script, str(folder), cwd=ROOT).stdout.startswith(
            str(folder)
        )
    assert not folder.exists()


def test_a_commit_that_git_lacks_gives_no_folder():
    with extracted("0" * 40, "minitorch") as folder:
        assert folder is None


def test_an_engine_that_is_imported_already_is_not_passed_off_as_the_release(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    with pytest.raises(RuntimeError, match="imported already"):
        import_engine_from(tmp_path)
