from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.errors import InputError
from samehand.sources.times import EPOCH, TimeReader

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
