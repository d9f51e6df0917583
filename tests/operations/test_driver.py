"""The quick part of the drills: one driver is killed, and a rerun takes up its folder."""

import json
import shutil


def test_a_killed_driver_leaves_the_last_results_and_a_rerun_resumes(
    samehand, start, driver, scattered, export, local_neighbours, assert_same, tmp_path
):
    out = tmp_path / "out"
    assert samehand("neighbours", export, "--k", 2, "--out", out).status == 0
    before = shutil.copytree(out, tmp_path / "before")
    victim = start(*driver("neighbours", scattered, "--out", out))
    victim.until(lambda: list(out.glob("stages/neighbours/*/scratch")))
    assert "Another run is writing" in samehand("neighbours", scattered, "--out", out).err
    victim.kill()
    assert_same("neighbours", out, before)
    assert (out / "run.json").read_text() == (before / "run.json").read_text()

    assert samehand("neighbours", scattered, "--out", out).status == 0
    stages = json.loads((out / "run.json").read_text())["stages"]
    assert {name: stage["reused"] for name, stage in stages.items()} == {"ingest": True, "neighbours": False}
    assert_same("neighbours", out, local_neighbours)
