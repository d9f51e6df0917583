def test_the_notebook_runs_and_finds_what_it_says(notebook, tmp_path):
    left = notebook("string_kernels")
    writers, strangers = left.answers.query("~stranger"), left.answers.query("stranger")
    assert len(writers) == 6
    assert (writers["default"] == writers["document"]).all()
    assert strangers["margin"].max() < writers["margin"].min()
    assert len(set(zip(left.authors, left.mixed.clusters, strict=True))) == left.mixed.clusters.max() == 3
    assert "".join(map(str, left.intruded.clusters)) == "11111222111"
    assert left.screened["flagged"].sum() == 20
    assert left.screened.query("flagged")["label"].mean() > 5 * left.screened["label"].mean()
    assert (tmp_path / "out" / "string-kernels" / "screen" / "report.html").exists()
