"""One run at a time on a folder. A dead run's lock frees itself."""

import fcntl
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from samehand.errors import InputError
from samehand.runtime.places import LocalPlace, Place
from samehand.runtime.stages import STAGES

LEASE_SECONDS = 120.0


def lock(folder: Place) -> AbstractContextManager[Callable[[], None]]:
    """Gives a check that raises if the lock has been lost since."""
    return _file_lock(folder) if isinstance(folder, LocalPlace) else lease(folder)


def _busy(folder: Place) -> InputError:
    return InputError(f"Another run is writing to {folder}. Wait for it to end, or choose another --out.")


@contextmanager
def _file_lock(folder: LocalPlace) -> Iterator[Callable[[], None]]:
    try:
        (folder.path / STAGES).mkdir(parents=True, exist_ok=True)
        handle = (folder.path / STAGES / ".lock").open("w")
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another --out.") from None
    with handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _busy(folder) from None
        yield lambda: None  # The system holds it until this process ends.


@contextmanager
def lease(folder: Place, seconds: float = LEASE_SECONDS) -> Iterator[Callable[[], None]]:
    """For stores without locks. A run writes its claim and then lists the claims, so of two at once at least one
    sees the other. Claims are renewed by name, never rewritten, and aged by the store's own clock."""
    claims, owner = folder / STAGES / ".leases", uuid.uuid4().hex

    def claim() -> Place:
        mine = claims / f"{owner}-{uuid.uuid4().hex}"
        mine.write_bytes(b"")
        return mine

    def rivals() -> list[Place]:
        return [other for other in claims.children() if not other.name.startswith((owner, "."))]

    def check() -> None:
        if lost.is_set() or not any(other.name.startswith(owner) for other in claims.children()):
            raise InputError(f"This run stalled, and another took over {folder}. Nothing was published; run again.")

    def renew() -> None:
        while not done.wait(seconds / 6):
            if not held[0].exists():
                lost.set()
                return
            old, held[0] = held[0], claim()
            old.remove()

    held, done, lost = [claim()], threading.Event(), threading.Event()
    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        if found := rivals():
            # A live run replaces its claim well within the lease; a dead one's stays as it is.
            deadline = time.monotonic() + seconds - (held[0].modified() - max(_age_mark(other) for other in found))
            while time.monotonic() < deadline and all(other.exists() for other in found):
                time.sleep(seconds / 60)
            if {other.name for other in rivals()} - {other.name for other in found}:
                raise _busy(folder)
            for dead in found:
                dead.remove()
        yield check
    finally:
        done.set()
        renewing.join()
        held[0].remove()


def _age_mark(claim: Place) -> float:
    return claim.modified() if claim.exists() else time.time()
