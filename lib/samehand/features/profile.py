"""What an account says about itself. A field that the export lacks gives a missing value."""

from dataclasses import dataclass

from samehand.features.feature import Feature


@dataclass(frozen=True)
class FromProfile(Feature):
    sql: str
    """An expression over the profiles table."""


TYPED_IN = ("bio", "location", "avatar")
"""Where some profile has one of these, another's blank is that person's choice, and counts as 0."""


def _feature(name: str, words: str, sql: str) -> FromProfile:
    return FromProfile(name, "profile", "profile", words, sql, survives_split=False)


PROFILE = (
    _feature("name_length", "characters in the display name", "length(name)"),
    _feature("name_digits", "digits in the display name", r"regexp_count(name, r'\p{Nd}')"),
    _feature("bio_length", "characters in the biography", "length(bio)"),
    _feature("location_length", "characters in the location", "length(location)"),
    _feature("has_avatar", "whether there is an avatar", "length(avatar) > 0"),
    _feature("created", "creation date, in days since 1970", "unix_seconds(created) / 86400"),
    _feature("followers", "followers", "followers"),
    _feature("friends", "accounts followed", "friends"),
    _feature("followers_per_friend", "followers per account followed", "try_divide(followers, friends)"),
)
