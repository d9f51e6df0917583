from functools import reduce

import pytest

from samehand.errors import InputError
from samehand.settings import Settings, load_settings, parse_assignment, setting_names


def load(*assignments, conf=None):
    return load_settings(conf, map(parse_assignment, assignments))


def test_the_command_line_overrides_the_file_and_the_file_the_defaults(tmp_path):
    lines = ["seed = 1", "keep_stages = 5", "[ingest]", "since = 2024-03-05", "[spark.conf]", "spark.ui.port = 4050"]
    (tmp_path / "a.toml").write_text("\r\n".join([*lines, '"spark.speculation" = true']), encoding="utf-8-sig")
    settings = load("seed=2", "seed = 3", "spark.conf.spark.app.name=a=b", conf=tmp_path / "a.toml")
    assert (settings.seed, settings.keep_stages, settings.spark.memory) == (3, 5, "2g")
    assert settings.ingest.since == "2024-03-05T00:00:00"
    assert settings.spark.conf == {"spark.ui.port": 4050, "spark.speculation": True, "spark.app.name": "a=b"}


def test_a_value_keeps_its_spelling():
    assert load("ingest.columns.account=007").ingest.columns == {"account": "007"}
    assert load('ingest.columns={account="a", text="b"}').ingest.columns == {"account": "a", "text": "b"}


@pytest.mark.parametrize(
    ("assignments", "told"),
    [
        (["sede=1"], "no setting sede. Did you mean seed"),
        (["neighbors.k=3"], "no setting neighbors.k. Did you mean neighbours.k"),
        (["seed=-1", "keep_stages=none"], "seed cannot be '-1'.*keep_stages cannot be 'none'"),
        (["ingest.max_rejected_share=nan"], "max_rejected_share cannot be"),
        (["spark.memory=lots"], "spark.memory cannot be"),
        (["seed"], "takes key=value"),
        (["seed=[1,"], "Write a list as"),
        (["spark=1", "spark.memory=2g"], "already has a value"),
    ],
)
def test_a_fault_is_named(assignments, told):
    with pytest.raises(InputError, match=told):
        load(*assignments)


@pytest.mark.parametrize(
    ("content", "told"), [(None, "Cannot read"), (b"seed: 1", "line 1"), ("seed = 1".encode("utf-16"), "UTF-8")]
)
def test_a_file_that_cannot_be_read(tmp_path, content, told):
    if content:
        (tmp_path / "a.toml").write_bytes(content)
    with pytest.raises(InputError, match=told):
        load(conf=tmp_path / "a.toml")


def test_every_setting_is_described_and_can_be_given_by_its_name():
    defaults = Settings()
    for name in setting_names():
        *path, leaf = name.split(".")
        section = reduce(getattr, path, defaults)
        assert type(section).model_fields[leaf].description, name
        assert load_settings(None, [(name, getattr(section, leaf))]) == defaults, name
