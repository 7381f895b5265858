import pytest

from kafka_lineage.kafka.security import SetupError
from kafka_lineage.kafka.state.directory import StateDirectory


@pytest.fixture
def sealed(tmp_path):
    folder = StateDirectory(tmp_path, "changelog-1")
    (folder.path / "000004.sst").write_bytes(b"rows")
    folder.seal()
    return folder.path / "000004.sst"


def test_it_is_kept_after_a_clean_stop_but_not_after_the_crash_that_follows(tmp_path, sealed):
    StateDirectory(tmp_path, "changelog-1")._lock.close()
    assert sealed.exists()
    StateDirectory(tmp_path, "changelog-1").seal()
    assert not sealed.exists()


def test_it_is_emptied_if_a_file_changed(tmp_path, sealed):
    sealed.write_bytes(b"rose")
    StateDirectory(tmp_path, "changelog-1").seal()
    assert not sealed.exists()


def test_it_is_emptied_for_another_changelog(tmp_path, sealed):
    StateDirectory(tmp_path, "changelog-2").seal()
    assert not sealed.exists()


def test_two_aggregators_on_one_host_take_different_folders(tmp_path):
    folders = [StateDirectory(tmp_path, "changelog-1") for _ in range(2)]
    assert [folder.path.name for folder in folders] == ["0", "1"]
    for folder in folders:
        folder.seal()


def test_a_folder_that_cannot_be_made_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match="LINEAGE_DATA_DIR"):
        StateDirectory(tmp_path / "file", "changelog-1")
