"""A row for each post: its own words, which are stored, and its features in every view, which follow from those.

The features take ten times the room and half the time, so they are made when they are needed.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samehand.linkage.encoding.features import Texts
from samehand.linkage.encoding.sittings import DAY, SITTING_GAP
from samehand.linkage.encoding.views import VIEWS, View
from samehand.text.grams import GOLDEN_RATIO
from samehand.text.own_words import own_words
from samehand.text.platforms import unqualified

IN_CONTEXT = pa.schema(
    dict.fromkeys(("account", "platform", "post_id", "thread", "text"), pa.string())
    | dict.fromkeys(("second", "content", "key"), pa.int64())
    | dict.fromkeys(("contacts", "company"), pa.list_(pa.string()))
)
"""A post as it is given. `content` is a hash of its writer, time and text, and `key` one of all its columns."""
_IN_HISTORY = pa.schema([*IN_CONTEXT, ("pause", pa.int64()), ("drawn", pa.bool_())])
_OWN_WORDS = pa.schema(
    {"own_text": pa.string(), "words": pa.int32(), "shingles": pa.list_(pa.int64())}
    | {"opening": pa.int64(), "ending": pa.int64(), "relays": pa.string()}
)
READ = pa.schema([*_IN_HISTORY, *_OWN_WORDS])
# How bridges pass on what someone else wrote: `<nick> text`, `[nick] text`, `**nick**: text`.
_RELAYED = re.compile(
    r"\s*(?:\[\w+\]\s*)?(?:`?<([^<>\s]{2,32})>`?|\[([^\[\]\s]{2,32})\]|\*\*([^*\n]{2,32})\*\*:?):?\s+\S"
)
_CHARACTERS_AT_ONCE = 100_000


def in_histories(posts: pa.RecordBatch, most_posts: int, seed: int) -> pa.RecordBatch:
    """Sorts posts IN_CONTEXT by account and time, and adds what follows from an account's other posts.

    pause  the seconds since its last post, or -1
    drawn  whether the post is among the `most_posts` whose words are compared. Whole days are drawn, since a sample
           of single posts would blur the account's rhythm.
    """
    by = posts.select(["account", "post_id", "key"]).add_column(1, "second", posts["second"].fill_null(-(2**62)))
    posts = posts.take(pc.sort_indices(by, [(name, "ascending") for name in by.schema.names]))
    writers, dated = posts["account"].dictionary_encode().indices.to_numpy(), posts["second"].is_valid().to_numpy(False)
    seconds, keys = posts["second"].fill_null(0).to_numpy(), posts["key"].to_numpy()
    follows = (np.diff(writers, prepend=-1) == 0) & np.roll(dated, 1)
    pauses = np.where(follows, np.diff(seconds, prepend=0), np.where(dated, SITTING_GAP, -1)).clip(max=SITTING_GAP)
    days = np.where(dated, seconds // DAY, posts["content"].to_numpy()).astype(np.uint64)
    order, drawn = np.lexsort([(days + np.uint64(seed)) * GOLDEN_RATIO, writers]), np.empty(len(posts), bool)
    drawn[order] = np.arange(len(posts)) - np.searchsorted(writers, writers) < most_posts
    columns = dict(zip(IN_CONTEXT.names, posts.columns, strict=True))
    return pa.record_batch(columns | {"key": keys + 2 * pauses + drawn, "pause": pauses, "drawn": drawn}, _IN_HISTORY)


def encoded(posts: pa.RecordBatch, earlier: pa.RecordBatch | None = None) -> tuple[pa.RecordBatch, int]:
    """Returns the READ rows of posts `in_histories`, and how many were read. Those in `earlier` are taken over."""
    earlier = earlier or pa.RecordBatch.from_pylist([], READ)
    places = pc.index_in(posts["key"], earlier["key"]).fill_null(-1).to_numpy().copy()
    new = np.flatnonzero(places < 0)
    fresh = pa.concat_batches([earlier[:0], *map(with_own_words, _parts(posts.take(new)))])
    if len(new) == len(posts):
        return fresh, len(new)
    # Most rows follow the one that they followed before, and a run of them is copied at once.
    places[new] = len(earlier) + 1 + np.arange(len(new))
    runs = np.split(places, np.flatnonzero(np.diff(places) != 1) + 1)
    slices = [
        earlier.slice(run[0], len(run)) if run[0] < len(earlier) else fresh.slice(run[0] - len(earlier) - 1, len(run))
        for run in runs
    ]
    return pa.concat_batches(slices), len(new)


def with_own_words(posts: pa.RecordBatch) -> pa.RecordBatch:
    """Adds to posts `in_histories` the fields of `OwnWords`, and the name whose words a post `relays`."""
    texts = posts["text"].to_pylist()
    relays = [found and found[found.lastindex or 0] for found in map(_RELAYED.match, texts)]
    contacts = zip(posts["contacts"].to_pylist(), posts["platform"].to_pylist(), strict=True)
    typed = ([unqualified(name, [platform]) for name in names] if platform else names for names, platform in contacts)
    read = zip(*map(own_words, texts, typed), strict=True)
    return pa.record_batch([*posts.columns, *map(pa.array, [*read, relays], _OWN_WORDS.types)], schema=READ)


def with_features(posts: pa.RecordBatch, views: Sequence[View] = VIEWS) -> pa.RecordBatch:
    """Adds to posts that were READ a column with their features for each of the `views`."""
    read = posts.select(READ.names)
    drawn = read.set_column(
        READ.get_field_index("own_text"), "own_text", pc.if_else(read["drawn"], read["own_text"], "")
    )
    by_part = [[view.read(texts).column() for view in views] for texts in map(Texts, _parts(drawn))]
    for number, view in enumerate(views):
        cells = pa.concat_arrays([pa.array([], pa.list_(pa.uint32())), *(own[number] for own in by_part)])
        posts = posts.append_column(f"in_{view.name}", cells)
    return posts


def _parts(posts: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    """Cuts `posts` into parts whose features fit in the processor's cache."""
    parts = np.cumsum(pc.binary_length(posts["text"]).to_numpy() + 20) // _CHARACTERS_AT_ONCE
    _, starts, sizes = np.unique(parts, return_index=True, return_counts=True)
    return map(posts.slice, starts, sizes)
