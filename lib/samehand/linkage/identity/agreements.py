"""What two accounts can have in common, and what each is worth until known pairs say otherwise."""

from typing import NamedTuple

SIGNALS, PROFILE, NAMES = "signals", "profile", "names"


class Agreement(NamedTuple):
    """One thing that two accounts can have in common.

    As in Fellegi and Sunter (1969), it weighs m / u. The corpus gives u, how often any two accounts agree so.
    """

    words: str
    evidence: str
    """The key of `IDENTITY_EVIDENCE` that it counts toward."""
    field: str
    """Of one field's agreements, only the strongest counts."""
    m: float
    """How often one person's two accounts are taken to agree so."""
    most: float = float("inf")
    """The largest likelihood ratio, at that m."""
    strangers: float = 1
    """With how many other people an account is taken to share such a value, at the least."""
    finds: bool = False
    """Whether a rare value makes a pair a candidate."""


EQUAL = {
    "ip": Agreement("an IP address", SIGNALS, "ip", 0.5, strangers=0.1, finds=True),
    "network": Agreement("a network", SIGNALS, "ip", 0.1, most=30),
    "email": Agreement("an e-mail address", SIGNALS, "email", 0.2, strangers=0.005, finds=True),
    "profile.avatar": Agreement("an avatar", PROFILE, "avatar", 0.1, most=1000, strangers=0.1, finds=True),
    "profile.bio": Agreement("a biography", PROFILE, "bio", 0.1, most=300, strangers=0.1, finds=True),
    "profile.location": Agreement("a location", PROFILE, "location", 0.4, most=10),
    "profile.user_name": Agreement(
        "the letters of a user name", NAMES, "user_name", 0.2, most=300, strangers=0.1, finds=True
    ),
    "profile.name": Agreement("a display name", NAMES, "name", 0.2, most=300, strangers=0.1, finds=True),
}
"""By the kind of value. These weigh by how few accounts have the value."""
ALIKE = {
    "bio": Agreement("similar biographies", PROFILE, "bio", 0.1, most=30),
    "location": Agreement("similar locations", PROFILE, "location", 0.1, most=3),
    "created": Agreement("one was created within a week of the other's last post", PROFILE, "created", 0.2, most=5),
    "user_name": Agreement("similar user names", NAMES, "user_name", 0.1, most=30),
    "name": Agreement("similar display names", NAMES, "name", 0.1, most=30),
}
"""By the profile's field."""


def agreement_on(kind: str) -> Agreement:
    """Returns the agreement on a kind of value. An undeclared kind weighs as a device, which a household may share."""
    words = f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"
    return EQUAL.get(kind) or Agreement(words, SIGNALS, f"signal.{kind}", 0.3, strangers=0.05, finds=True)
