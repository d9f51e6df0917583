import numpy as np
import pandas as pd
import pytest

from samehand.linkage.scoring.links import lacking, links, settled, with_verdicts
from samehand.linkage.tables import DISGUISE_COLUMNS, ENDS, EVIDENCE_COLUMNS
from samehand.runtime.spark.table_parts import TableParts

NAMES = [f"account {number}" for number in range(25)]


def random_pairs(rng):
    """Their probabilities are coarse, so that many tie."""
    ends = [(a, b) for a in NAMES for b in NAMES if a < b and rng.random() < 0.5]
    pairs = pd.DataFrame(ends, columns=ENDS).sample(frac=1, random_state=rng)
    measures = {name: rng.random(len(pairs)) for name in [*EVIDENCE_COLUMNS, *DISGUISE_COLUMNS]}
    scores = {
        "probability": (rng.random(len(pairs)) ** 9).round(1),
        "log10_likelihood_ratio": rng.normal(size=len(ends)),
    }
    return pairs.assign(status="lead", caution=None, **measures, **scores).round({"log10_likelihood_ratio": 0})


def plainly_listed(pairs, known, partners):
    rows = {(row["account_a"], row["account_b"]): row for row in pairs.to_dict("records")}
    for a, b, same in known:
        row = rows.setdefault((a, b), {"account_a": a, "account_b": b})
        row["status"] = {True: "confirmed", False: "ruled out", None: "disputed"}[same]
        row |= {} if same is None else {"probability": float(same)}
    met, listed = dict.fromkeys(NAMES, 0), []
    for a, b in sorted(rows, key=lambda own: (*(-rows[own].get(key, -99) for key in pairs.columns[-2:]), own)):
        met[a], met[b], row = met[a] + 1, met[b] + 1, rows[a, b]
        if min(met[a], met[b]) <= partners or row.get("probability", 0) >= 0.5 or row["status"] != "lead":
            listed.append(row | {"rank_a": met[a], "rank_b": met[b]})
    return pd.DataFrame(listed)


@pytest.mark.parametrize("seed", range(6))
def test_the_links_are_those_of_one_plain_sort_however_the_pairs_are_parted(seed):
    rng = np.random.default_rng(seed)
    pairs, partners = random_pairs(rng), 1 + seed % 3
    known = [(*sorted(NAMES[2 * at : 2 * at + 2]), (True, False, None)[at % 3]) for at in range(2 * seed)]
    verdicts, cuts = settled(known, NAMES), [0, 0, *np.sort(rng.integers(len(pairs), size=seed)), len(pairs)]
    parts = TableParts.of(*(with_verdicts(pairs[cuts[at] : end], verdicts) for at, end in enumerate(cuts[1:])))
    found = links(parts, rng.permutation(NAMES).tolist(), verdicts, partners).drop(columns="caution")
    pd.testing.assert_frame_equal(found, plainly_listed(pairs, known, partners)[found.columns], check_dtype=False)
    assert 0 < len(found) < len(pairs)


def test_a_pair_is_lacking_though_each_of_its_accounts_is_in_another():
    parts = TableParts.of(*(pd.DataFrame([pair], columns=ENDS) for pair in [("a", "b"), ("c", "d")]))
    assert lacking({("a", "b"), ("a", "d"), ("c", "d")}, parts) == {("a", "d")}
