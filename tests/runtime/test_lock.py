import errno
import fcntl
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

from samehand.errors import InputError
from samehand.runtime.folder.lock import lease, lock
from samehand.runtime.folder.places import LocalPlace
from samehand.settings import Settings
from samehand.steps.run import Run

HOLDER = "import fcntl, sys; f = open(sys.argv[1], 'w'); fcntl.flock(f, fcntl.LOCK_EX); print(flush=True); input()"


@pytest.fixture
def folder(tmp_path):
    return LocalPlace(tmp_path)


@pytest.fixture
def claims(tmp_path):
    (tmp_path / "stages/.leases").mkdir(parents=True)
    return tmp_path / "stages/.leases"


@pytest.fixture
def mount_without_locks(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)


def test_a_live_run_keeps_others_out_and_a_killed_one_does_not(job, tmp_path):
    job(tmp_path, "tea")
    command = [sys.executable, "-c", HOLDER, tmp_path / "stages/.lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(InputError, match="Another run is writing"):
            job(tmp_path, "milk")
        holder.kill()
    assert job(tmp_path, "milk") == ["first", "second"]


def test_two_runs_in_one_process_and_a_folder_that_is_a_file(folder):
    with lock(folder), pytest.raises(InputError, match="Another run"), lock(folder):
        pass
    with pytest.raises(InputError, match="Cannot write to"), lock(folder / "stages/.lock"):
        pass


def test_a_live_lease_is_respected_though_a_bystander_leaves(folder, claims):
    with lease(folder, 1.2) as check:
        (claims / "bystander").touch()
        threading.Timer(0.03, (claims / "bystander").unlink).start()
        with pytest.raises(InputError, match="Another run"), lease(folder, 3):
            pass
        check()
    assert not list(claims.iterdir())


@pytest.mark.parametrize(("age", "seconds"), [(3600, 60), (0, 0.2)])
def test_a_dead_run_s_lease_lapses(folder, claims, age, seconds):
    (claims / "dead").touch()
    os.utime(claims / "dead", (time.time() - age,) * 2)
    with lease(folder, seconds) as check:
        check()
        assert not (claims / "dead").exists()


def test_a_lost_lease_is_not_taken_back(folder, claims):
    with lease(folder, 0.12) as check:
        while standing := list(claims.glob("[!.]*")):
            standing[0].unlink(missing_ok=True)
        time.sleep(0.1)
        with pytest.raises(InputError, match="another took over"):
            check()


def test_of_runs_that_start_together_one_at_most_holds_the_lease(folder):
    holders, most, start = set(), [0], threading.Barrier(4)

    def contend():
        start.wait()
        for _ in range(3):
            with suppress(InputError), lease(folder, 1.2) as check:
                check()
                holders.add(threading.get_ident())
                time.sleep(0.05)
                most.append(len(holders))
                holders.remove(threading.get_ident())

    threads = [threading.Thread(target=contend) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert max(most) <= 1


def test_a_run_that_was_taken_over_touches_nothing_more(mount_without_locks, claims, tmp_path):
    def stall(stage):
        next(claims.iterdir()).unlink()
        stage.write_text("theirs", "the other run is building the same stage")

    with pytest.raises(InputError, match="another took over"), Run("job", tmp_path, Settings()).opened() as run:
        run.store.stage("first", 1, stall)
    assert [path.name for path in tmp_path.glob("stages/first/*/*")] == ["theirs"]
    assert not (tmp_path / "run.json").exists()
