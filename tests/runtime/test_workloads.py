from samehand.steps.workloads import workload


def sized(path, mebibytes):
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.truncate(mebibytes * 2**20)
    return str(path)


def test_link_is_light_on_a_small_input_or_as_an_update(tmp_path):
    halves = [sized(tmp_path / "exports" / name, 10) for name in ("a.csv", "b.csv")]
    assert workload("link", halves[:1], update=False).light
    assert not workload("link", halves, update=False).light
    assert not workload("link", [str(tmp_path / "exports")], update=False).light
    assert workload("link", halves, update=True).light


def test_an_input_of_unknown_size_is_not_light(tmp_path):
    for name in ("s3a://bucket/exports", str(tmp_path / "*.csv")):
        assert not workload("link", [name], update=False).light
