"""Whether an open run may still be shown, or holds names that its folder must no longer keep."""

from functools import cached_property
from pathlib import Path

from samehand.errors import InputError
from samehand.privacy.terms import FORGOTTEN, PRIVACY, Privacy
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.progress import say


class OutdatedRunError(InputError):
    """The folder has no results that may be shown, until the next `link`."""


class Terms:
    """A folder's privacy terms as they were when this was made."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened = self._stored()

    @cached_property
    def privacy(self) -> Privacy:
        return Privacy(LocalPlace(self._folder), pseudonymise=False, say=say)

    def check(self) -> None:
        if self._stored() != self._opened:
            raise OutdatedRunError(
                f"Names were forgotten or pseudonymised in {self._folder} since it was opened. Open it again."
            )
        if any(self._opened) and not self.privacy.is_met:
            raise OutdatedRunError(
                f"{self._folder} still holds names that are to be removed. Run `samehand link` on it first."
            )

    def _stored(self) -> list[bytes | None]:
        files = (self._folder / name for name in (PRIVACY, FORGOTTEN))
        return [file.read_bytes() if file.exists() else None for file in files]
