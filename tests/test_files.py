import pytest

from ccbench.errors import UserError
from ccbench.files import new_folder, replacing


def test_a_failure_names_the_file_that_was_asked_for_and_keeps_it(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier")
    with pytest.raises(OSError) as failure, replacing(path) as partial:
        partial.read_text()
    assert (failure.value.filename, path.read_text()) == (str(path), "earlier")


def test_an_empty_folder_is_filled_without_writing_beside_it(tmp_path):
    """It may be a mount point, or lie in a folder that cannot be written."""
    (path := tmp_path / "out").mkdir()
    (path / ".DS_Store").touch()
    with new_folder(path) as partial:
        (partial / "gt.csv").touch()
        assert list(tmp_path.iterdir()) == [path]
    assert sorted(file.name for file in path.iterdir()) == [".DS_Store", "gt.csv"]
    with pytest.raises(UserError, match="is there already"), new_folder(path):
        pass
