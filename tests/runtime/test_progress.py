import io
import sys
import threading

from samehand.runtime import progress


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


def test_the_time_left_follows_the_pace_of_the_step_s_own_tasks():
    now = [0]
    pace = progress.Pace(clock=lambda: now[0])

    def told(second, done, total):
        now[0] = second
        return pace.time_left(done, total)

    assert told(100, 2, 22) == told(130, 2, 22) == ""
    assert told(160, 4, 22) == " (this step has about 9 minutes left)"
    assert told(200, 20, 22) == " (this step has about 10 seconds left)"
    assert told(210, 1, 22) == ""


def test_a_terminal_is_spared_the_lines_that_a_log_gets(monkeypatch):
    for terminal, expected in ((True, ""), (False, "pairs: reused\n")):
        monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
        screen.isatty = lambda terminal=terminal: terminal
        progress.log("pairs: reused")
        assert screen.getvalue() == expected
