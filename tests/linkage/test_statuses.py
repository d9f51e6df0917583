"""Who is a bot, and which posts are a template's."""

import numpy as np

from samehand.linkage.pairing.preparation import prepared
from samehand.linkage.pairing.statuses import Lists, account_statuses
from samehand.linkage.settings import LinkSettings


def test_a_person_s_notices_are_dropped_and_the_person_stays(spark):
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
    rows = [(name, f"{name}{n:03}", None, text, [], None) for name, own in texts.items() for n, text in enumerate(own)]
    schema = "account string, post_id string, time timestamp, text string, contacts array<string>, platform string"
    posts = prepared(spark.createDataFrame(rows, schema).coalesce(1)).localCheckpoint()
    found = account_statuses(posts, Lists(not_bots=["overruled"]), LinkSettings()).select("account", "status").collect()
    assert dict(found) == {"chair": "compared", "reminder": "bot", "overruled": "compared", "factoids": "bot"}
    chair = sorted(posts.where("account = 'chair'").select("post_id", "text", "own_text").collect())
    assert [row.text for row in chair] == texts["chair"]
    assert [bool(row.own_text) for row in chair] == [True] + [False] * 29 + [True] * 20
