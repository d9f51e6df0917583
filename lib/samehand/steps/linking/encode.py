"""The stored `encode` stage: the posts in their context, each with its own words."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import TypedDict

from samehand.linkage.index import FEATURES, block_file
from samehand.linkage.pairing import preparation
from samehand.linkage.pairing.tasks import Encoded
from samehand.linkage.writers.arrays import mapped, tree_of
from samehand.posts import content_hash
from samehand.runtime.folder.stages import Stage
from samehand.steps.ingesting.facts import POSTS_FILE, Ingested
from samehand.steps.ingesting.watching import all_posts
from samehand.steps.linking.job import Linking


class EncodeFacts(TypedDict):
    blocks: int
    posts_read: int
    """The rest were taken over from the last run."""
    drops_posts: bool
    """Whether the last run may have had a post that this one lacks."""
    compared_with: str
    """The stage of the last run by which that was told."""
    code: str


def encode(job: Linking, ingested: Ingested) -> Stage[EncodeFacts]:
    """Returns the `encode` stage. Only the posts that the last run did not have are read."""
    most_posts, seed, code = job.settings.link.most_posts, job.settings.seed, code_digest("text", "linkage.encoding")

    def build(stage: Stage) -> EncodeFacts:
        earlier = job.store.published("encode")
        reused = encoded(earlier) if earlier and earlier.facts["code"] == code else None
        folder, blocks = preparation.encode(all_posts(ingested), stage.shared, most_posts, seed, reused)
        counts = [tree_of(mapped(folder.path(block_file("scratch", "read", block)))) for block in range(blocks)]
        read, gone = (sum(int(own[key]) for own in counts) for key in ("posts", "gone"))
        drops, last = (gone > 0, "encode") if reused else (_lacks(ingested, job.store.published("ingest")), "ingest")
        return {"blocks": blocks, "posts_read": read, "drops_posts": drops, "compared_with": last, "code": code}

    return job.store.stage("encode", 3, build, needs=[ingested], inputs=[most_posts, seed, code])


def encoded(stage: Stage[EncodeFacts]) -> Encoded:
    return Encoded(stage.shared.readable(FEATURES), stage.facts["blocks"])


def _lacks(ingested: Ingested, earlier: Stage | None) -> bool:
    """Tells whether the `earlier` ingest stage may have had a post that is not among those `ingested`."""
    if not (earlier and earlier.has(POSTS_FILE)):
        return True
    before, now = (all_posts(own).select(content_hash().alias("content")) for own in (earlier, ingested))
    return not before.join(now, "content", "anti").isEmpty()


@cache
def code_digest(*packages: str) -> str:
    """Returns a digest of the code in some of samehand's `packages`, so that no result of other code is reused."""
    sources = (source for package in packages for source in _sources(files(f"samehand.{package}")))
    return hashlib.sha256(b"".join(sources)).hexdigest()


def _sources(folder: Traversable) -> Iterator[bytes]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _sources(entry)
        elif entry.name.endswith(".py"):
            yield entry.read_bytes()
