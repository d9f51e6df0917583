"""A pseudonymised folder of a release, as the background of `verify`."""

import pandas as pd

from samehand.authorship.inputs.background import read_background
from samehand.privacy.pseudonyms import Key
from samehand.runtime.folder.places import LocalPlace


def test_it_serves_without_its_key_and_is_left_as_it_was(command, team, monkeypatch):
    def files():
        return {file: file.read_bytes() for file in team.out.rglob("*") if file.is_file()}

    monkeypatch.delenv("SAMEHAND_KEY")
    posts, before = pd.read_parquet("posts.parquet"), files()
    for side, name in zip("ab", team.ruled_out, strict=True):
        (team.folder / side).write_text("\n\n".join(posts.text[posts.account == name]))
    done = command("verify", "a", "b", "--background", team.out, "--out", "verified")
    assert done.status == 0, done.err
    assert pd.read_csv("verified/verification.csv").impostors[0] > 15
    assert files() == before


def test_its_posts_are_known_again_and_compared_in_spite_of_the_pseudonyms(team):
    def background(text):
        return read_background(LocalPlace(team.out), None, [text]).by_person()

    posts, key, everyone = pd.read_parquet("posts.parquet"), Key(team.key), background("")
    naming = posts[posts.account.map(key.pseudonym).isin(everyone) & posts.text.str.match(r"@?demo_\w+\W+\w.{40,55}$")]
    assert naming.account.nunique() > 3
    for post in naming.groupby("account").head(1)[:3].itertuples():
        assert key.pseudonym(post.account) not in background(post.text)
    assert "anon_" not in str([*everyone.values()])
    assert "anon_" in str([*background(f"thanks, {key.pseudonym('ana')}").values()])
