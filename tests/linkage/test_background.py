"""A folder that `link` made, as the background of `verify`."""

import pandas as pd

from samehand.authorship.inputs.background import read_background
from samehand.runtime.folder.places import LocalPlace


def test_verify_tells_one_hand_from_two_against_the_folder_s_other_accounts(command, community, out, tmp_path):
    posts = community[0].sort_values("time")
    one, other = posts.account[~posts.account.isin([*linked(out), *bots(out)])].value_counts().index[:2]
    own, others = (posts.text[posts.account == name] for name in (one, other))
    for name, lines in {"a": own[:50], "same": own[50:100], "other": others[:50]}.items():
        (tmp_path / name).write_text("\n\n".join(lines))
    found = {}
    for name in ("same", "other"):
        done = command("verify", tmp_path / "a", tmp_path / name, "--background", out, "--out", tmp_path / "verified")
        assert done.status == 0, done.err
        (found[name],) = pd.read_csv(tmp_path / "verified" / "verification.csv").itertuples()
    assert found["other"].probability < 0.25 < 0.8 < found["same"].probability
    assert (found["same"].impostors, found["same"].impostors_ahead) == (30, 0)


def test_no_bot_linked_account_forgotten_account_or_questioned_writer_stands_for_a_stranger(out, community, forget):
    def accounts(*in_question):
        return [*read_background(LocalPlace(out), None, in_question).by_person()]

    before = accounts()
    assert min(len(linked(out)), len(bots(out))) > 0
    assert set(before).isdisjoint([*linked(out), *bots(out)])
    writer, forgotten, *rest = before
    forget(out, forgotten)
    after = accounts(max(community[0].text[community[0].account == writer], key=len))
    assert (writer in after, forgotten in after, len(after)) == (False, False, 30)
    assert len({*rest} & {*after}) > 20


def bots(out):
    return pd.read_parquet(out / "accounts.parquet").query("status == 'bot'").account


def linked(out):
    return pd.read_parquet(out / "links.parquet").query("probability >= 0.5")[["account_a", "account_b"]].stack()
