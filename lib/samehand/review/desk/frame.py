"""A page that is rendered once, with gaps. Rendering is most of what a pair's page would cost each time."""

from markupsafe import escape

_EDGE = "\0"


def gaps(*names: str) -> dict[str, str]:
    """Returns what to give a template in the place of these values."""
    return {name: f"{_EDGE}{name}{_EDGE}" for name in names}


class Frame:
    def __init__(self, page: str) -> None:
        pieces = page.split(_EDGE)
        self._fixed, self._names = [piece.encode() for piece in pieces[::2]], pieces[1::2]

    def filled(self, **values: str) -> bytes:
        """Escapes all that is not markup, as a template does."""
        inserted = [*(escape(values[name]).encode() for name in self._names), b""]
        return b"".join(piece for both in zip(self._fixed, inserted, strict=True) for piece in both)
