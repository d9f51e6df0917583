import math

import numpy as np
import pandas as pd
import pytest

from samehand.errors import InputError
from samehand.linkage.identity.evidence import Identity, merged
from samehand.linkage.identity.profiles import comparable
from samehand.linkage.identity.stored import Stored
from samehand.linkage.scoring.identity import with_identity
from samehand.linkage.scoring.probability import with_probability
from samehand.linkage.scoring.unlisted import unread
from samehand.privacy.pseudonyms import Key
from samehand.privacy.signals import hashed_signals
from samehand.runtime.folder.places import local_place
from samehand.sources.settings import IngestSettings
from samehand.sources.side.signal_values import compared_forms, signal_kind
from samehand.sources.side.signals import Signal, profile_signals, read_signals

KEY = Key("a key for these tests")
ACCOUNTS = 1001
DAY = 86400


def identity(*shared, profiles=None, names=False, accounts=ACCOUNTS):
    """Every account has an address and a network of its own. `shared` has further (accounts, kind, value, second)."""
    rows = [(f"u{n}", "ip", f"10.{n // 250}.{n % 250}.1", None) for n in range(ACCOUNTS)]
    rows += [(name, kind, value, *(time or [None])) for own, kind, value, *time in shared for name in own.split()]
    signals = (Signal(name, *form, time) for name, kind, value, time in rows for form in compared_forms(kind, value))
    told = comparable(pd.DataFrame.from_dict(profiles or {}, "index"), names=names)
    return Identity(hashed_signals(signals, KEY, list), told, accounts)


def weighed(of, a, b, odds=0.0):
    return of.weigh([a], [b], np.array([odds])).iloc[0]


def many(count, start=0):
    return " ".join(f"u{n}" for n in range(start, start + count))


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("ip", "192.0.2.7", " 192.000.002.007:8080"),
        ("ip", "192.0.2.7", "::ffff:192.0.2.7"),
        ("ip", "2001:db8:0:1::5", "[2001:DB8::1:a:b:c:d]:443"),
        ("email", "ana@example.org", "Ana Lee <ANA+forum@Example.org>"),
        ("email", "a.na@gmail.com", "ana+x@googlemail.com"),
        ("device", "AB12", "ab12 "),
    ],
)
def test_spellings_of_one_value_are_equal(kind, one, other):
    assert compared_forms(kind, one) == compared_forms(kind, other) != []


def test_what_differs_stays_apart_and_a_placeholder_is_no_value():
    assert compared_forms("email", "a.na@example.org") != compared_forms("email", "ana@example.org")
    assert len({*compared_forms("ip", "192.0.2.7, 192.0.2.8")}) == 3
    assert not [cell for cell in ("", None, "N/A", "127.0.0.1", "0.0.0.0", "::1") if compared_forms("ip", cell)]


def test_a_column_s_name_tells_its_kind():
    kinds = {"IP": "ip", "registration_ip_address": "ip", "lastIP": "ip", "E-Mail": "email", "Device ID": "device"}
    kinds |= dict.fromkeys(["ip_country", "email_verified", "zip", "device_type", "id", "address"])
    assert {name: signal_kind(name) for name in kinds} == kinds


def read(tmp_path, text, notes=None):
    (tmp_path / "signals.csv").write_text(text)
    return list(read_signals(local_place(tmp_path / "signals.csv"), IngestSettings(), [] if notes is None else notes))


def test_a_table_may_be_long_or_wide_and_saved_in_any_way(tmp_path):
    notes, clean = [], read(tmp_path, "account,kind,value,time\nana,email,a@x.org,2024-01-31\n")
    untidy = "Sign-ups\n\nUser;Type;Value;Date;Plan\nana;E-mail;A@x.org;31/01/2024;free\nbo;ip;;;\n"
    assert read(tmp_path, untidy, notes) == read(tmp_path, "account,email,time\nana,a@x.org,2024-01-31\n") == clean
    assert ["1 of the 2 rows" in notes[0], "Plan" in notes[1]] == [True, True]
    (tmp_path / "profiles.csv").write_text("account,bio,email\nana,hello,a@x.org\n")
    assert [*profile_signals(local_place(tmp_path / "profiles.csv"), IngestSettings())] == [
        clean[0]._replace(second=None)
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ana,ip,192.0.2.7\nbo,ip,192.0.2.7\n", "header"),
        ("account,value\nana,192.0.2.7\n", "header"),
        ("account,kind,value\nana,192.0.2.7,ip\n", "swapped"),
        ("account,kind,value\nbo,ip,1.1.1.1\nana,ip,192.0.2.7,more\n", "line 3"),
        ("account,kind,value,time\nana,ip,x,192.0.2.7\n", "time"),
        ("account,kind,value\n", "no signals"),
    ],
)
def test_a_fault_is_named_without_quoting_a_value(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause) as fault:
        read(tmp_path, text)
    assert "192.0.2.7" not in str(fault.value)


def test_a_value_weighs_by_how_few_have_it():
    found = identity((many(2), "device", "a"), (many(5, 2), "device", "b"), (many(994, 7), "device", "c"))
    assert 10 ** weighed(found, "u0", "u1").evidence_signals == pytest.approx(0.3 * 1000 / 0.05)
    assert 10 ** weighed(found, "u2", "u3").evidence_signals == pytest.approx(0.3 * 1000 / 0.05 / 4)
    assert 1 < 10 ** weighed(found, "u7", "u8").evidence_signals < 1.1
    assert weighed(found, "u0", "u2").evidence_signals == 0
    assert found.values.candidates({"u0", "u1", "u2", "u3", "u7", "u8"}) == {("u0", "u1"), ("u2", "u3")}


def test_an_address_counts_for_more_than_its_network_and_for_less_long_after():
    found = identity(
        ("u0 u1", "ip", "192.0.2.7"),
        ("u2", "ip", "198.51.100.1"),
        ("u3", "ip", "198.51.100.2"),
        ("u4", "ip", "203.0.113.1", 0),
        ("u5", "ip", "203.0.113.1", 90 * DAY),
    )
    address, network, later = (weighed(found, f"u{n}", f"u{n + 1}") for n in (0, 2, 4))
    assert (address.shared, network.shared) == tuple(
        f"{what} that no other account has" for what in ("an IP address", "a network")
    )
    assert address.evidence_signals > later.evidence_signals > network.evidence_signals > 1
    assert address.evidence_signals - later.evidence_signals == pytest.approx(math.log10(4))


@pytest.mark.parametrize("odds", [-3, -0.1, -0.001])
def test_crowded_values_never_take_a_pair_past_even_odds(odds):
    found = identity(*((many(21), kind, "192.0.2.1") for kind in ("ip", "device", "cookie")))
    assert odds < odds + weighed(found, "u0", "u1", odds).evidence_signals < 0


def test_a_household_s_address_alone_is_no_likely_link_however_many_signed_up():
    found, prior = identity(("u0 u1", "ip", "192.0.2.7"), accounts=50), 0.1 / 49
    link = with_identity(with_probability(unread([("u0", "u1"), ("u2", "u3")]), prior), found, prior)
    assert link.status.tolist() == ["lead", "not enough evidence"]
    assert link.probability_writing[0] == link.probability[1] < 0.1 < link.probability[0] < 0.5


def test_a_table_of_two_suspects_weighs_as_one_of_all_accounts():
    mail = ("u0 u1", "email", "ana@example.org")
    everyone = identity(mail, *((f"u{n}", "email", f"{n}@example.org") for n in range(2, ACCOUNTS)))
    assert weighed(identity(mail), "u0", "u1").evidence_signals == weighed(everyone, "u0", "u1").evidence_signals > 4


def test_confirmed_pairs_teach_the_weights_once_there_are_enough():
    pairs = [(f"u{2 * n}", f"u{2 * n + 1}") for n in range(30)]
    found = identity(*((" ".join(pair), "ip", f"192.0.{n}.1") for n, pair in enumerate(pairs[:3])))
    assert found.learn(pairs[:19]) == {}
    assert found.learn(pairs)["ip"] == pytest.approx((3 + 5 * 0.5) / 35, abs=1e-4)
    taught = Identity(found.signals, found.profiles, ACCOUNTS, found.learn(pairs))
    assert 0 < weighed(taught, "u0", "u1").evidence_signals < weighed(found, "u0", "u1").evidence_signals
    assert weighed(taught, "u0", "u2").evidence_signals < 0


@pytest.fixture(scope="module")
def profiles():
    rng = np.random.default_rng(0)

    def word():
        return "".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 9))

    table = {
        f"u{n}": {"user_name": word(), "name": word(), "bio": f"{word()} {word()}", "location": "London"}
        | {"avatar": "default", "created": 0, "last": 900 * DAY}
        for n in range(200)
    }
    changes = {
        0: {"avatar": "cat"},
        1: {"avatar": "cat"},
        2: {"bio": "Keeps bees, and writes Perl."},
        3: {"bio": "writes perl and keeps bees!!"},
        4: {"last": 100 * DAY},
        5: {"created": 102 * DAY},
        6: {"user_name": "Ana_Lee", "name": "Ána Lee"},
        7: {"user_name": "analee99", "name": "Lee, Anna"},
    }
    return table | {f"u{n}": table[f"u{n}"] | own for n, own in changes.items()}


def test_a_rare_likeness_of_profiles_counts_and_a_usual_one_does_not(profiles):
    found = identity(profiles=profiles)
    for a, b, words in [("u0", "u1", "an avatar"), ("u2", "u3", "similar biographies"), ("u5", "u4", "one was")]:
        assert weighed(found, a, b).shared.startswith(words)
        assert weighed(found, a, b).evidence_profile > 0.5
    assert weighed(found, "u8", "u9").evidence_profile == 0


def test_names_count_only_when_asked(profiles):
    assert weighed(identity(profiles=profiles), "u6", "u7").evidence_names == 0
    asked = weighed(identity(profiles=profiles, names=True), "u6", "u7")
    assert asked.evidence_names > 2
    assert "similar display names" in asked.shared


@pytest.mark.parametrize("with_signals", [True, False])
def test_it_weighs_the_same_once_stored(profiles, with_signals):
    found = identity(("u0 u1", "email", "ana@example.org"), profiles=profiles)
    found = found if with_signals else Identity(merged([]), found.profiles, ACCOUNTS)
    again = Stored.of(Stored(found, KEY.identity).contents()).identity
    assert weighed(again, "u0", "u1").equals(weighed(found, "u0", "u1"))
