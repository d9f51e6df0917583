"""Who is a bot, and which posts are their writer's own."""

import numpy as np
import pytest

from samehand.linkage.encoding.passages import earliest_uses, pasted, shingle_table
from samehand.linkage.encoding.shards import in_shard
from samehand.linkage.encoding.statuses import Lists, with_statuses
from samehand.linkage.settings import LinkSettings


def test_a_person_s_notices_are_dropped_and_the_person_stays(written):
    rng = np.random.default_rng(0)

    def remarks(count):
        return ["".join(rng.choice(list("abcdefgh  "), 50)) for _ in range(count)]

    notices = [f"The weekly meeting starts in {n} minutes, all are welcome" for n in range(30)]
    texts = {
        "chair": [*notices, *remarks(20)],
        "reminder": [*notices, *remarks(3)],
        "overruled": [*notices, *remarks(3)],
        "factoids": [*remarks(30) * 5, *remarks(60)],
    }
    rows = written({name: [(None, text) for text in own] for name, own in texts.items()}).posts.rows
    posts, accounts = with_statuses(rows, np.full(len(rows), False), Lists(not_bots=["overruled"]), LinkSettings())
    found = dict(zip(accounts.account, accounts.status, strict=True))
    assert found == {"chair": "compared", "reminder": "bot", "overruled": "compared", "factoids": "bot"}
    assert rows["text"][:50].to_pylist() == texts["chair"]
    assert posts.own[:50].tolist() == [True] + [False] * 29 + [True] * 20


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [(5, 9, [True, False]), (9, 5, [False, True]), (5, 5, [False, False]), (None, None, [False, False])],
)
def test_the_earliest_writer_of_a_passage_keeps_it(written, first, second, kept):
    passage, other = (" ".join(f"{start}{n}" for n in range(40)) for start in ("word", "other"))
    again = None if first is None else 20
    blocks = [
        written({"ann": [(first, passage), (again, passage)], "cy": [(1, other)]}).posts.rows,
        written({"bo": [(second, passage)]}).posts.rows,
    ]
    shards = [earliest_uses([in_shard(shingle_table(rows), shard, 3) for rows in blocks]) for shard in range(3)]
    found = [(~pasted(rows, shards)).tolist() for rows in blocks]
    assert found == [[kept[0], kept[0], True], [kept[1]]]
