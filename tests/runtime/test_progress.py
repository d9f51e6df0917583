import io
import sys
import threading

import pytest

from samehand.runtime import progress
from samehand.runtime.forecast import Forecast


def shown(monkeypatch, terminal):
    """What a stage prints whose task count fails once, and is then asked twice more."""
    screen, asked, enough = io.StringIO(), [], threading.Event()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(progress, "REDRAW_SECONDS", 0.01)

    def tasks():
        asked.append(True)
        if len(asked) == 1:
            raise ConnectionError
        if len(asked) == 3:
            enough.set()
        return 3, 8

    with progress.working("[graph]", tasks):
        assert enough.wait(30)
    return screen.getvalue()


def test_a_log_gets_plain_lines(monkeypatch):
    lines = shown(monkeypatch, terminal=False).splitlines()
    assert lines[0] == "[graph]: started"
    assert lines[1].endswith("3 of 8 tasks of the present step")
    assert all(map(str.isprintable, lines))


def test_a_terminal_gets_a_bar(monkeypatch):
    screen = shown(monkeypatch, terminal=True)
    assert all(part in screen for part in ("[graph]", "3/8", "\x1b["))


def test_the_time_left_follows_the_pace_so_far_and_grows_when_a_step_overruns():
    now = [100]
    forecast = Forecast(clock=lambda: now[0])
    forecast.expect({"read": 1, "skipped": 1, "pair": 4, "score": 2})

    def left_at(second):
        now[0] = 100 + second
        return forecast.seconds_left()

    assert left_at(10) is None
    forecast.finished("read")
    assert left_at(10) == pytest.approx(70)
    assert left_at(15) == pytest.approx(65)
    assert left_at(500) > 70
    forecast.finished("pair")
    assert left_at(500) == pytest.approx(500 / 6 * 2)
    forecast.finished("score")
    assert left_at(600) is None


def test_a_run_that_reuses_its_first_step_has_no_pace_to_go_by():
    forecast = Forecast()
    forecast.finished("pair")
    assert forecast.seconds_left() is None


@pytest.mark.parametrize("terminal", [False, True])
def test_the_time_left_is_shown(monkeypatch, terminal):
    with progress.forecasting():
        progress.expect({"read": 1, "graph": 1})
        progress.finished("read")
        assert "about 10 seconds left" in shown(monkeypatch, terminal)
    assert "left" not in shown(monkeypatch, terminal)
