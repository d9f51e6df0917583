"""All measures of a graph of any size, on GraphFrames.

The four centralities and the communities share each round of messages, since rounds are what a cluster pays for.
GraphFrames' own PageRank ignores weights, and would run its own rounds.
"""

from graphframes import GraphFrame
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from samehand.graph.rules import CENTRALITIES, CHECK_EVERY, DAMPING, TURN_BITS, unit
from samehand.graph.settings import GraphSettings

# Votes are doubled, so that an account's one vote for its own community only ever breaks a tie.
_MESSAGE = """named_struct(
    'pagerank', cast(src.pagerank * edge.share AS bigint),
    'hub', src.authority * edge.backward,
    'authority', src.hub * edge.forward,
    'eigenvector', if(edge.forward > 0 OR src.id = dst.id, src.eigenvector, 0L),
    'vote', struct(src.community, if(src.id = dst.id, 1L, 2 * (edge.forward + edge.backward)) AS weight),
    'own', if(src.id = dst.id, struct(src.pagerank, src.hub, src.authority, src.eigenvector, src.community), NULL)
)"""
# One pass over the sorted votes. Only a heavier total replaces the best, so ties go to the smallest community.
_HEAVIEST_COMMUNITY = """aggregate(
    sort_array(collect_list(MSG.vote)),
    named_struct('community', string(NULL), 'weight', 0L, 'best', string(NULL), 'most', 0L),
    (tally, vote) -> named_struct(
        'community', vote.community,
        'weight', {running},
        'best', if({running} > tally.most, vote.community, tally.best),
        'most', greatest({running}, tally.most)
    )
).best""".format(running="vote.weight + if(vote.community <=> tally.community, tally.weight, 0L)")
_RECEIVED = [
    *(f"sum(MSG.{name}) AS {name}" for name in CENTRALITIES),
    "first(MSG.own, true) AS own",
    f"{_HEAVIEST_COMMUNITY} AS wanted",
]


def measure(vertices: DataFrame, edges: DataFrame, settings: GraphSettings) -> DataFrame:
    """Returns for each vertex `id` its centralities (in no fixed scale), community, degree, triangles and settled."""
    ties = _ties(vertices, edges).localCheckpoint()
    degrees = ties.groupBy(F.col("src").alias("id")).agg(
        (F.count("*") - 1).alias("degree"), F.sum(F.col("forward") + F.col("backward")).alias("strength")
    )
    degrees = degrees.localCheckpoint()
    size, strength = degrees.agg(F.count("*"), F.max("strength")).collect()[0]
    scores = _pass_messages(degrees.select("id"), ties, size, unit(strength), settings)
    return (
        scores.join(degrees, "id", "inner")
        .join(_triangles(degrees, ties), "id", "left")
        .select("id", *CENTRALITIES, "community", "degree", F.expr("coalesce(triangles, 0) AS triangles"), "settled")
    )


def _ties(vertices: DataFrame, edges: DataFrame) -> DataFrame:
    """Returns each edge in both directions, and a loop on each vertex, which carries its state and so saves a join."""
    nothing, weight = F.lit(0).cast("long"), F.col("weight")
    both_ways = (
        edges.select("src", "dst", weight.alias("forward"), nothing.alias("backward"))
        .union(edges.select("dst", "src", nothing, weight))
        .union(vertices.select("id", "id", nothing, nothing))
    )
    ties = both_ways.groupBy("src", "dst").agg(F.sum("forward").alias("forward"), F.sum("backward").alias("backward"))
    sent = F.sum("forward").over(Window.partitionBy("src"))
    return ties.withColumn("share", F.col("forward") / F.greatest(sent, F.lit(1)))


def _pass_messages(vertices: DataFrame, ties: DataFrame, size: int, whole: int, settings: GraphSettings) -> DataFrame:
    even = [F.lit(whole // size).cast("long").alias(name) for name in CENTRALITIES]
    state = vertices.select("id", *even, F.col("id").alias("community"))
    settled = False
    for number in range(1, settings.max_rounds + 1):
        cached = GraphFrame(state, ties).aggregateMessages(_RECEIVED, sendToDst=[_MESSAGE])
        totals = cached.agg(*(F.sum(name).alias(name) for name in CENTRALITIES)).collect()[0].asDict()
        # Cut from a filled cache, the checkpoint inherits its true size. Spark's estimates would square each round.
        received = cached.select("*").localCheckpoint()
        cached.unpersist()
        following = _following(totals, size, whole)
        turn = F.getbit(F.xxhash64("id"), F.lit(number % TURN_BITS)) == 1
        community = F.when(turn, F.col("wanted")).otherwise(F.col("own.community")).alias("community")
        state = received.select("id", *(following[name].alias(name) for name in CENTRALITIES), community)
        if number % CHECK_EVERY == 0:
            changes = [F.sum(F.abs(following[name] - F.col(f"own.{name}"))) for name in CENTRALITIES]
            content, change = received.agg(F.expr("every(wanted = own.community)"), F.greatest(*changes)).collect()[0]
            settled = content and change <= settings.tolerance * whole
            if settled:
                break
    return state.withColumn("settled", F.lit(settled))


def _following(totals: dict[str, int], size: int, whole: int) -> dict[str, Column]:
    """Returns the next centralities, from the sums that each vertex received."""
    following = {name: F.col(name) * (whole / max(total, 1)) for name, total in totals.items()}
    following["pagerank"] = F.col("pagerank") * DAMPING + (whole - DAMPING * totals["pagerank"]) / size
    return {name: score.cast("long") for name, score in following.items()}


def _triangles(degrees: DataFrame, ties: DataFrame) -> DataFrame:
    """Counts each vertex's triangles.

    Each tie points at its busier end, so an account that talks to everyone costs nothing extra. `triangleCount` would
    copy that account's whole neighbour list onto each of its edges.
    """
    upward = GraphFrame(degrees, ties).triplets.where("(src.degree, src.id) < (dst.degree, dst.id)")
    arrows = upward.select("edge.src", "edge.dst").localCheckpoint()
    found = GraphFrame(degrees.select("id"), arrows).find("(a)-[]->(b); (a)-[]->(c); (b)-[]->(c)")
    corners = found.select(F.explode(F.array("a.id", "b.id", "c.id")).alias("id"))
    return corners.groupBy("id").agg(F.count("*").alias("triangles"))
