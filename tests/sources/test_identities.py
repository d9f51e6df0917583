"""Who is an account: user ids, platforms, and what `forget` and pseudonyms make of them."""

import json

import pytest

from samehand.privacy.disguise import Disguise
from samehand.privacy.forgetting import Forgetting
from samehand.privacy.forgotten import Forgotten
from samehand.privacy.identities import Identities, settle
from samehand.privacy.pseudonyms import Key
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.progress import noting
from samehand.sources.cells.identifiers import digest
from samehand.sources.cells.user_names import Sighting
from samehand.sources.side import side_tables

KEY = Key("a key for these tests")
keyed = pytest.mark.parametrize("key", [None, KEY], ids=["plain", "pseudonymised"])


class Folder:
    """Remembers from run to run what an output folder does."""

    def __init__(self, key):
        self.key, self.identities, self.forgotten = key, Identities(), Forgotten()

    def stored(self, name):
        name = self.key.pseudonym(name) if self.key else name
        return self.identities.aliases.get(name, name)

    def run(self, *posts):
        """Each post is (name, user id), in time order. Returns its stored account, or None if it is left out."""
        seen = [
            Sighting(name.rpartition(":")[0], user and f"discord:{user}", name, None, at, at)
            for at, (name, user) in enumerate(posts)
        ]
        settled = settle(seen[::-1], self.identities, self.key, self.forgotten)
        self.identities = Identities.from_json(json.loads(json.dumps(settled.identities.to_json(self.key))), self.key)
        names = [self.stored(settled.renaming.of_user.get((own.platform, own.user), own.account)) for own in seen]
        return [None if digest(name) in settled.forgotten.accounts else name for name in names]

    def forget(self, name):
        self.forgotten = self.identities.forgetting(self.stored(name), self.forgotten)
        self.identities = self.identities.without(self.forgotten)


def test_one_id_is_one_account_and_two_are_two():
    folder = Folder(None)
    posts = [("ana", 1), ("Alex", 2), ("ana_b", 1), ("Alex", 3), ("1", 1), ("bo", None)]
    assert folder.run(*posts) == ["ana_b", "Alex (2)", "ana_b", "Alex (3)", "ana_b", "bo"]
    assert (folder.stored("ana"), folder.stored("Alex")) == ("ana_b", "Alex")


def test_only_a_platform_keeps_namesakes_on_two_services_apart():
    seen = [Sighting("", user, "ana", None, 0, 0) for user in ("discord:1", "slack:U1")]
    first = settle(seen, Identities(), None, Forgotten())
    assert set(settle(seen, first.identities, None, Forgotten()).renaming.of_user.values()) == {"ana"}
    assert not first.renaming.changes_any


@keyed
def test_a_name_never_passes_to_another_user(key):
    folder = Folder(key)
    (first,) = folder.run(("ana", 1))
    renamed, taker = folder.run(("bo", 1), ("ana", 2))
    assert renamed == (first if key else "bo")
    assert folder.stored("ana") == folder.stored("bo") == renamed != taker
    assert folder.run(("ana", 2)) == [taker] == [folder.stored("ana (2)")]


def test_a_pseudonym_is_that_of_the_first_name_in_a_new_folder_too():
    assert Folder(KEY).run(("ana", 1), ("bo", 1)) == [KEY.pseudonym("ana")] * 2


@keyed
@pytest.mark.parametrize("given", ["ana", "ana_b"])
def test_the_forgotten_stay_out_under_any_name_and_strangers_stay_in(key, given):
    folder = Folder(key)
    folder.run(("ana", 1), ("ana_b", 1))
    folder.forget(given)
    assert not folder.identities.known
    assert folder.run(("cy", 1)) == folder.run(("chat:cy", 1)) == folder.run(("ana", None)) == [None]
    assert folder.run(("ana", 2)) == [folder.stored("ana (2)")]


@keyed
def test_forgetting_holds_across_platforms_but_spares_a_known_namesake(key):
    folder = Folder(key)
    folder.run(("forum:ana", None), ("chat:ana", None))
    folder.forget("forum:ana")
    later = folder.run(("forum:ana", None), ("chat:ana", None), ("board:ana", None), ("ana", None), ("forum:bo", None))
    assert later == [None, folder.stored("chat:ana"), None, None, folder.stored("forum:bo")]
    folder.forget("cy")
    assert folder.run(("forum:cy", None)) == [None]


def test_who_was_forgotten_by_id_stays_so_under_pseudonyms():
    folder = Folder(None)
    folder.run(("ana", 1), ("bo", 2))
    folder.forget("ana")
    folder.identities = Identities.from_json(folder.identities.to_json(None), KEY)
    folder.key, folder.forgotten = KEY, folder.forgotten.pseudonymised(KEY)
    assert folder.run(("cy", 1), ("dee", 2)) == [None, KEY.pseudonym("bo")]


def test_names_are_found_in_a_text_without_their_platform():
    identities = Identities((), ["chat", "forum"])
    disguise = Disguise(KEY, ["chat:ana", "forum:ana", "forum:chat", "forum:Bo"], (), identities)
    assert disguise.text("@ana, ask bo", ["chat:ana"]) == "@{}, ask {}".format(
        *map(KEY.pseudonym, ["chat:ana", "forum:Bo"])
    )
    assert disguise.post_id("chat:7") == "chat:7"
    assert "a" * 24 not in disguise.post_id("chat:" + "a" * 24)
    forgetting = Forgetting(Forgotten().adding("forum:ana").tracing(["ana"], None), {"chat:ana"}, identities.platforms)
    assert [forgetting.text("@ana", [name]) for name in ("forum:ana", "chat:ana")] == ["@forgotten", "@ana"]


def test_a_slack_guest_has_the_name_in_the_message(read):
    profile = {"name": "gil", "real_name": "Gil Guest"}
    day = [{"type": "message", "user": "U9", "ts": "1700000000.000100", "text": "hi", "user_profile": profile}]
    rows = read(json.dumps(day), "general/2023-11-14.json")
    assert (rows.kept("account", "user_id"), rows.profiles["gil"]["name"]) == ([("gil", "slack:U9")], "Gil Guest")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("account,text,likes,ip\nana,hi,1,x\n", "posts.csv"),
        ('{"account": "ana", "text": "hi", "likes": {"bo": 1, "cy": 1}, "ip": "x"}\n', "posts.jsonl"),
    ],
)
def test_ignored_columns_of_the_posts_are_named(read, content, name):
    assert [remark.partition(";")[0] for remark in read(content, name).remarks] == [
        "of the posts, ignored the columns likes, ip"
    ]


@pytest.mark.parametrize(
    ("reader", "content"),
    [
        ("read_profiles", "account,bio,shoe size\nana,hi,9\n"),
        ("read_pairs", "account_a,account_b,verdict,reviewer,shoe size\nana,bo,same,cy,9\n"),
        ("read_accounts", "account,shoe size\nana,9\n"),
        ("read_labels", "account,label,shoe size\nana,1,9\n"),
        ("read_key", "account,person,shoe size\nana,1,9\nbo,1,9\n"),
        ("read_writings", "author,text,shoe size\nana,hi,9\n"),
    ],
)
def test_ignored_columns_of_a_side_table_are_named(tmp_path, reader, content):
    (tmp_path / "table.csv").write_text(content)
    with noting((notes := []).append):
        getattr(side_tables, reader)(LocalPlace(tmp_path / "table.csv"))
    assert [note.partition(", ")[2] for note in notes] == ["ignored the column shoe size."]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Name at least one INPUT"),
        (["--platform", "posts.csv"], "takes NAME=INPUT"),
        (["--platform", "a:b=posts.csv"], "takes NAME=INPUT"),
        (["--platform", "a=posts.csv", "--platform", "b=./posts.csv"], "both as a and as b"),
    ],
)
def test_a_faulty_platform_is_refused(command, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.csv").write_text("account,text\nana,hi\n")
    result = command("ingest", *arguments)
    assert (result.status, words in result.err) == (2, True)


def telegram(room, *messages):
    sent = [
        {"id": number, "type": "message", "date_unixtime": str(1_700_000_000 + 100 * room + number), "from": name,
         "from_id": f"user{user}", "text": text}
        for number, (name, user, text) in enumerate(messages, 1)
    ]  # fmt: skip
    return json.dumps({"type": "private_group", "id": room, "messages": sent})


def test_platforms_renames_and_forgetting_on_spark(samehand, ingest, ingested, tmp_path):
    out, chat, forum = tmp_path / "out", tmp_path / "chat", tmp_path / "forum.csv"
    chat.mkdir()
    call = [{"type": "mention", "text": "@Alex"}, " hi"]
    (chat / "1.json").write_text(telegram(1, ("Quilla", 7, call), ("Alex", 8, "yes")))
    (chat / "2.json").write_text(telegram(2, ("Zorro", 7, call), ("Alex", 9, "no")))
    forum.write_text("post_id,account,text,reply_to\n1:1,Zorro,a stranger,\n1:2,bo,zorro: hello,1:1\n")
    flags = ["--platform", f"chat={chat}", "--platform", f"forum={forum}"]
    posts, rejected, _ = ingest(*flags)
    assert rejected.empty
    assert posts[["account", "mentions", "platform"]].T.to_dict("list") == {
        "chat:1:1": ["chat:Zorro", ["chat:Alex (8)"], "chat"],
        "chat:1:2": ["chat:Alex (8)", [], "chat"],
        "chat:2:1": ["chat:Zorro", ["chat:Alex (9)"], "chat"],
        "chat:2:2": ["chat:Alex (9)", [], "chat"],
        "forum:1:1": ["forum:Zorro", [], "forum"],
        "forum:1:2": ["forum:bo", ["forum:Zorro"], "forum"],
    }
    assert posts.reply_to["forum:1:2"] == "forum:1:1"

    assert samehand("forget", out, "chat:Quilla").status == 0
    assert set(ingested()[0].account) == {"chat:Alex (8)", "chat:Alex (9)", "forum:Zorro", "forum:bo"}
    assert b"Quilla" not in (out / "record.sqlite").read_bytes()
    (chat / "1.json").unlink()
    (chat / "2.json").write_text(telegram(2, ("Wynne", 7, "back"), ("Alexa", 9, "no")))
    posts, _, _ = ingest(chat, forum)
    assert "Wynne" not in set(posts.account) and b"Wynne" not in (out / "record.sqlite").read_bytes()
