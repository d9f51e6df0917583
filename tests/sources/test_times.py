import json
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.errors import InputError
from samehand.sources.cells.times import EPOCH, TimeReader

MOMENT = datetime(2024, 3, 5, 14, 7, tzinfo=UTC)
MOMENTS = st.datetimes(datetime(1975, 1, 1), datetime(2031, 12, 31), timezones=st.just(UTC))


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-05T15:07:00.0000000+01:00",
        "2024-03-05 14:07:00 UTC",
        "2024/03/05 14:07",
        "05.03.2024 14:07",
        "5 Mar 2024 2:07 PM",
        "Tue Mar 05 14:07:00 +0000 2024",
        "Tue, 05 Mar 2024 14:07:00 GMT",
        "Tue Mar 05 2024 16:07:00 GMT+0200",
        "20240305140700",
        1709647620.0,
    ],
)
def test_spellings(cell):
    assert TimeReader()(cell) == MOMENT


@given(MOMENTS, st.sampled_from([1, 10**3, 10**6, 10**9]))
def test_the_unit_of_an_epoch_time_is_told_by_its_size(moment, per_second):
    seconds = (moment - EPOCH) // timedelta(seconds=1)
    assert TimeReader()(str(seconds * per_second)) == moment.replace(microsecond=0)


@given(MOMENTS, st.integers(-48, 48), st.sampled_from([("day-first", "%d/%m/%Y"), ("month-first", "%m/%d/%Y")]))
def test_a_stated_order_and_an_offset(moment, quarters, order):
    local = moment.astimezone(timezone(timedelta(minutes=15 * quarters)))
    assert TimeReader(order[0], "Asia/Tokyo")(local.strftime(f"{order[1]} %H:%M:%S.%f %z")) == moment


@pytest.mark.parametrize(
    ("cell", "time_format"),
    [("05/03/2024 14:07", "day-first"), ("3/5/24 14:07", "month-first"), ("45356.5881944444", "spreadsheet")],
)
def test_two_readings_need_a_setting(cell, time_format):
    with pytest.raises(InputError, match=time_format):
        TimeReader()(cell)
    assert TimeReader(time_format)(cell) == MOMENT


def test_a_zone_applies_with_its_summer_time_and_only_to_times_without_one():
    read = TimeReader(zone="America/New_York")
    assert [read(cell).hour for cell in ("2024-01-01 12:00", "2024-07-01 12:00", "2024-07-01T12:00Z")] == [17, 16, 12]


@pytest.mark.parametrize("cell", ["14:07", "March 2024", "2024-13-01", "2024-03-05 14:07 CST", "1e99", "-", True])
def test_no_time_is_made_up(cell):
    with pytest.raises(ValueError):
        TimeReader()(cell)


def table(*times):
    return "account,text,time\n" + "".join(f'ana,hi,"{time}"\n' for time in times)


@pytest.mark.parametrize(
    ("times", "first"),
    [
        (["10/6/2023", "10/23/2023"], "2023-10-06"),
        (["10/6/2023", "23/10/2023"], "2023-06-10"),
        (["03.04.2024", "03.14.2024"], "2024-03-04"),
        (["03.04.2024", "03.05.2024"], "2024-04-03"),
        (["24-03-15", "99-03-15"], "2024-03-15"),
        (["15.03.24", "15.03.99"], "2024-03-15"),
        (["03/04/24", "03/15/24"], "2024-03-04"),
    ],
)
def test_any_row_of_a_file_settles_its_date_order(read, times, first):
    assert str(read(table(*times))[0].time.date()) == str(read(table(*times[::-1]))[1].time.date()) == first
    lines = "".join(json.dumps({"account": "ana", "text": "hi", "time": time}) + "\n" for time in times)
    assert str(read(lines, "posts.jsonl", 0, 10)[0].time.date()) == first


@pytest.mark.parametrize(
    ("times", "told"),
    [
        (["24-03-15 10:15"], "day first or year first"),
        (["03 04 2024"], "day first or month first"),
        (["03/04/2024:10:15"], "day first or month first"),
        (["24/03/15"], "=year-first"),
        (["24.03.15"], "=year-first"),
        (["03.04.2024", "13.04.2024", "04.13.2024"], "not all in one order"),
    ],
)
def test_a_date_order_that_nothing_settles_is_refused(read, times, told):
    with pytest.raises(InputError, match=told):
        read(table(*times))
    assert read(table("24-03-15"), time_format="year-first")[0].time.year == 2024


def test_rounded_times_and_counts_are_no_times(read):
    rows = read(table("1.70955E+12", "1,70955E+09", "1.70964762E+12", "0", "17"))
    assert (rows.reasons, rows.kept("time")) == (["bad_time"] * 2 + [None] * 3, [MOMENT, None, None])
    assert ("rounded" in rows[0].detail, "time_format=seconds" in rows.remarks[0]) == (True, True)
    assert read(table("17"), time_format="seconds")[0].time == EPOCH + timedelta(seconds=17)
