"""What the single-task and the distributed graph measures share, so that they agree to the last bit.

Centralities travel as integers that sum to a `unit`. Integer sums are exact in any order, so no result depends on how
the edges are partitioned.
"""

CENTRALITIES = ("pagerank", "hub", "authority", "eigenvector")
DAMPING = 0.85
CHECK_EVERY = 4
"""Rounds between checks for convergence. On a cluster each check is one more job."""
TURN_BITS = 64
"""An account may change community in round r if bit r mod 64 of its hash is set.

If all moved at once, two accounts that talk only to each other would swap communities for ever.
"""


def unit(greatest_strength: int) -> int:
    """Returns the finest scale at which a round's messages cannot overflow 64 bits."""
    return min(2**52, 2**62 // (greatest_strength + 1))
