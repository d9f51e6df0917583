"""Small inputs that once went wrong, from the folder of corpora, through `samehand ingest`."""

import json

import pandas as pd
import pytest


@pytest.mark.long
@pytest.mark.parametrize("folder", ["cases", "cases-mail-chat"])
def test_each_case_gives_what_is_expected(samehand, data, tmp_path, folder):
    for name, expected in json.loads((data / folder / "expected.json").read_text()).items():
        done = samehand("ingest", data / folder / name, *expected["flags"], "--out", tmp_path / name)
        assert done.status == (2 if expected.get("refused") else 0), (name, done.err)
        if done.status:
            continue
        posts = pd.read_parquet(tmp_path / name / "posts.parquet").sort_values("time")
        found = {
            "posts": len(posts),
            "accounts": sorted(set(posts.account)),
            "account_count": posts.account.nunique(),
            "texts": list(posts.text),
            "times": [None if pd.isna(time) else f"{time:%Y-%m-%dT%H:%M}" for time in posts.time],
            "mentions": sorted(map(list, posts.mentions)),
            "holds": [piece for piece in expected.get("holds", ()) if any(piece in text for text in posts.text)],
            "lacks": [piece for piece in expected.get("lacks", ()) if all(piece not in text for text in posts.text)],
        }
        assert {key: found.get(key, value) for key, value in expected.items()} == expected, name
