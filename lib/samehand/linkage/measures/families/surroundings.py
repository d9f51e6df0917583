"""With whom and where two accounts post."""

import numpy as np

from samehand.linkage.encoding.features import Features
from samehand.linkage.encoding.history import History
from samehand.linkage.encoding.views import View
from samehand.linkage.measures.cosines import rare_measure
from samehand.linkage.measures.declarations import within_a_platform


def _neighbours(history: History) -> Features:
    """Its neighbours in the conversation graph, whichever way an edge runs."""
    return Features.of(*map(np.concatenate, zip(history.people("contacts"), history.callers, strict=True)))


# Their search weights are small, or everyone in the same conversation would push the true partner out.
CONTACTS = View("contacts", lambda history: history.people("contacts"), rare=True)
COMPANY = View("company", lambda history: history.people("company"), rare=True, search_weight=0.08)
CALLERS = View("callers", lambda history: history.callers, rare=True)
NEIGHBOURS = View("neighbours", _neighbours, rare=True)
THREADS = View("threads", lambda history: history.places("thread"), rare=True)
ROOMS = View("rooms", lambda history: history.places("room"), rare=True, search_weight=0.08)

MEASURES = within_a_platform(
    rare_measure("contacts", "contacts", "people whom both address", CONTACTS, normalised=True),
    rare_measure("company", "contacts", "people who post just before or after both", COMPANY, normalised=True),
    rare_measure("callers", "contacts", "people who address both", CALLERS, normalised=True),
    rare_measure("neighbours", "contacts", "neighbours of both in the conversation graph", NEIGHBOURS),
    rare_measure("threads", "places", "threads in which both post", THREADS),
    rare_measure("rooms", "places", "rooms in which both post", ROOMS, normalised=True),
)
