"""Generated chat participants in any number, with the sizes and the shared grams of real chat."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

_LETTERS = list("etaoinshrdlcumwfgypbvkjxqz")
_WORDS = 400_000
_PARTICIPANTS_PER_FILE = 50_000


def write_participants(folder: Path, participants: int, seed: int = 0) -> Path:
    """Posts as Parquet: about 4 posts and 300 characters a participant, both with long tails."""
    random = np.random.default_rng(seed)
    words = _vocabulary(random)
    zipf = np.cumsum(1 / (np.arange(_WORDS) + 2.7) ** 1.13)
    folder.mkdir(parents=True)
    for first in range(0, participants, _PARTICIPANTS_PER_FILE):
        numbers = np.arange(first, min(first + _PARTICIPANTS_PER_FILE, participants))
        writers = np.repeat(numbers, np.ceil(random.lognormal(0.7, 1.1, len(numbers))).astype(int))
        ends = np.cumsum(np.ceil(random.lognormal(2.0, 0.9, len(writers))), dtype=np.int32)
        drawn = words.take(np.searchsorted(zipf, random.random(ends[-1]) * zipf[-1]))
        posts = {
            "post_id": [f"{first}-{post}" for post in range(len(writers))],
            "account": [f"p{writer:07}" for writer in writers],
            "text": pc.binary_join(pa.ListArray.from_arrays(np.append(0, ends), drawn), " "),
        }
        pq.write_table(pa.table(posts), folder / f"{first}.parquet")
    return folder


def _vocabulary(random: np.random.Generator) -> pa.Array:
    """Commonest first. As in a language, the commoner a word, the shorter."""
    lengths = 1 + random.poisson(0.6 + 0.62 * np.log(np.arange(_WORDS) + 3))
    odds = 1 / (np.arange(len(_LETTERS)) + 3)
    letters = "".join(random.choice(_LETTERS, lengths.sum(), p=odds / odds.sum()))
    return pa.array(letters[end - length : end] for end, length in zip(np.cumsum(lengths), lengths, strict=True))
