"""Matplotlib figures as inline SVG."""

import io
import warnings

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.text import Text

# Text is left to the browser, which has fonts for every script and shapes right-to-left writing.
# A fixed salt keeps element ids, and so the page, the same from run to run.
_SVG = {"svg.fonttype": "none", "svg.hashsalt": "samehand"}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


def svg(figure: Figure) -> Markup:
    """Returns the figure as an ``<svg>`` element for a template. Labels stay text, whatever they hold."""
    _switch_off_maths(figure)
    document = io.StringIO()
    with matplotlib.rc_context(_SVG), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", message="Glyph .* missing from|Matplotlib currently does not support")
        figure.savefig(document, format="svg", bbox_inches="tight", metadata=_NO_METADATA)
    markup = document.getvalue()
    return Markup(markup[markup.index("<svg") :])


def _switch_off_maths(figure: Figure) -> None:
    """Keeps Matplotlib from reading a name such as ``$a_$`` as a formula, except in a logarithmic axis's ticks."""
    for text in figure.findobj(Text):
        text.set_parse_math(False)
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() != "linear":
                for tick in (*axis.get_major_ticks(), *axis.get_minor_ticks()):
                    tick.label1.set_parse_math(True)
