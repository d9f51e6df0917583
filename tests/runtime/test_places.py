"""Local files and Hadoop's behave alike."""

import pytest

from samehand.errors import InputError
from samehand.runtime.folder.lock import lease
from samehand.runtime.folder.places import HadoopPlace, LocalPlace, place
from samehand.runtime.folder.stages import Stage
from samehand.runtime.spark.executors import check_executors


def exercise(root):
    first, second = root / "a [1] 100%/one", root / "two"
    assert (first.exists(), first.children()) == (False, [])
    first.write_bytes(b"old")
    first.write_bytes("né".encode())
    second.write_bytes(b"")
    assert (first.read_bytes(), first.size(), second.read_bytes()) == ("né".encode(), 3, b"")
    (root / "a [1] 100%").copy_to(root / "deep/copy")
    (root / "deep/copy").move_to(root / "new/moved")
    (root / "new/moved/one").move_to(second)
    assert second.read_bytes() == first.read_bytes()
    for name in ("deep", "new", "absent"):
        (root / name).remove()
    assert [(child.name, child.is_folder()) for child in root.children()] == [("a [1] 100%", True), ("two", False)]
    with lease(root, 1.2) as check:
        with pytest.raises(InputError, match="Another run"), lease(root, 12):
            pass
        check()


def test_local(tmp_path):
    exercise(LocalPlace(tmp_path))


def test_hadoop(spark, tmp_path, request):
    """Spark's own local file system refuses to rename over a file, as HDFS does. Only it keeps .crc files."""
    root = HadoopPlace(f"file://{tmp_path}", spark)
    root._system.setVerifyChecksum(False)
    request.addfinalizer(lambda: root._system.setVerifyChecksum(True))
    exercise(root)


@pytest.mark.parametrize("location", ["/a/b c", "file:/a/b c", "file:///a/b c"])
def test_a_local_path_starts_no_spark(location):
    assert str(place(location, pytest.fail)) == "/a/b c"


def test_a_store_without_a_connector_is_the_user_s_to_mend(spark):
    with pytest.raises(InputError, match=r"Cannot reach nosuchstore://.*No FileSystem for scheme"):
        place("nosuchstore:///out", lambda: spark)


def test_a_table_is_read_back_from_a_folder_with_wildcards_in_its_name(spark, tmp_path):
    stage = Stage(LocalPlace(tmp_path / "out [1] {a,b} 5%*"), "name", "0", lambda: spark)
    assert stage.write_table("t.parquet", spark.range(3)).count() == 3
    assert stage.has("t.parquet")


def test_executors_must_see_the_folder_and_have_this_version(spark, tmp_path, monkeypatch):
    check_executors(spark.sparkContext, tmp_path)
    with pytest.raises(InputError, match="cannot see the output folder"):
        check_executors(spark.sparkContext, tmp_path / "only on the driver")
    monkeypatch.setattr("samehand.runtime.spark.executors.__version__", "0.0.0")
    with pytest.raises(InputError, match=r"the driver has 0\.0\.0"):
        check_executors(spark.sparkContext, None)
