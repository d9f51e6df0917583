"""One run at a time on a folder. A dead run's lock frees itself."""

import fcntl
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from samehand.errors import InputError
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.runtime.folder.stages import STAGES
from samehand.runtime.progress import say

LOCK_FILE = ".lock"
LEASE_SECONDS = 120.0


def lock(folder: Place) -> AbstractContextManager[Callable[[], None]]:
    """Locks a folder for one run. The context gives a check that raises if the lock has been lost since."""
    return _file_lock(folder) if isinstance(folder, LocalPlace) else lease(folder)


def _busy(folder: Place) -> InputError:
    return InputError(f"Another run is writing to {folder}. Wait for it to end, or choose another --out.")


@contextmanager
def _file_lock(folder: LocalPlace) -> Iterator[Callable[[], None]]:
    try:
        (folder.path / STAGES).mkdir(parents=True, exist_ok=True)
        handle = (folder.path / STAGES / LOCK_FILE).open("w")
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another --out.") from None
    with handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)  # The system frees it when this process ends.
            held: AbstractContextManager[Callable[[], None]] = nullcontext(lambda: None)
        except BlockingIOError:
            raise _busy(folder) from None
        except OSError:  # Some network mounts have no locks.
            held = lease(folder)
        with held as check:
            yield check


@contextmanager
def lease(folder: Place, seconds: float = LEASE_SECONDS) -> Iterator[Callable[[], None]]:
    """Holds a folder on a store without locks.

    A run writes its claim and then lists the claims, so of two at once at least one sees the other. Claims are
    renewed by name, never rewritten, and aged by the store's own clock.
    """
    claim, done = _Claim(folder), threading.Event()

    def keep_renewing() -> None:
        while not done.wait(seconds / 6):
            with suppress(Exception):  # A store that fails once is asked again, five times within the lease.
                claim.renew()

    def check() -> None:
        if not claim.stands():
            raise InputError(f"This run stalled, and another took over {folder}. Nothing was published; run again.")

    renewing = threading.Thread(target=keep_renewing, daemon=True)
    renewing.start()
    try:
        _outwait(claim, folder, seconds)
        yield check
    finally:
        done.set()
        renewing.join()
        with suppress(Exception):  # If the store is gone, the claim lapses by itself.
            claim.withdraw()


def _outwait(claim: "_Claim", folder: Place, seconds: float) -> None:
    """Waits for rival claims to lapse, and raises if one is renewed, as only a live run's is."""
    rivals = claim.rivals()
    if not rivals:
        return
    patience = seconds - (claim.made - max(map(_modified, rivals)))
    if patience > 0:
        say(f"{folder} is claimed by another run. Waiting up to {patience:.0f} s to see whether it is alive.")
    deadline = time.monotonic() + min(patience, seconds)
    while remaining := {rival.name for rival in claim.rivals()}:
        if remaining - {rival.name for rival in rivals}:
            raise _busy(folder)
        if time.monotonic() > deadline:
            break
        time.sleep(seconds / 60)
    for dead in rivals:
        dead.remove()
    if claim.rivals():  # One renewed its claim just before the removal, and rightly goes on.
        raise _busy(folder)


def _modified(claim: Place) -> float:
    try:
        return claim.modified()
    except Exception:  # It went since it was listed; each file system has its own error for that.
        if claim.exists():
            raise
        return 0.0


class _Claim:
    def __init__(self, folder: Place) -> None:
        self._claims, self._owner = folder / STAGES / ".leases", uuid.uuid4().hex
        self._turn = threading.Lock()
        try:
            self._file = self._written()
        except Exception as error:
            cause = str(getattr(error, "java_exception", error)).partition("\n")[0]
            raise InputError(f"Cannot write to {folder}: {cause}. Choose another --out.") from None
        self.made = self._file.modified()

    def rivals(self) -> list[Place]:
        return [other for other in self._claims.children() if not other.name.startswith((self._owner, "."))]

    def stands(self) -> bool:
        with self._turn:
            return self._file.exists()

    def renew(self) -> None:
        with self._turn:
            spare = self._written()
            # Asked after the writing: a run that takes over removes the old claim first, and then looks for new ones.
            if self._file.exists():
                self._file, spare = spare, self._file
            spare.remove()

    def withdraw(self) -> None:
        for file in self._claims.children():
            if file.name.startswith(self._owner):
                file.remove()

    def _written(self) -> Place:
        file = self._claims / f"{self._owner}-{uuid.uuid4().hex}"
        file.write_bytes(b"")
        return file
