"""The times of tracks: dates, frame rates and unlike clocks. Advice in a refusal is followed, and works."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest

import murmur_gpu as mg

SECONDS = np.arange(8)
MIDNIGHT = pd.Series(pd.Timestamp("2021-05-31 23:59:56") + pd.to_timedelta(SECONDS, "s"))


def table(**columns):
    """One animal that moves by 5 a row."""
    return pd.DataFrame({"x": 3.0 * SECONDS, "y": 4.0 * SECONDS, **columns})


def saved(tmp_path, frame, name="tracks.csv", **how):
    frame.to_csv(tmp_path / name, index=False, **how)
    return tmp_path / name


def speeds(tracks):
    return np.linalg.norm(tracks.velocities, axis=2)


def written(form, moments=MIDNIGHT):
    return moments.dt.strftime(form)


CLOCKS = {
    "a date beside a time": {"date": written("%Y-%m-%d"), "time": written("%H:%M:%S")},
    "day first": {"Date": written("%d/%m/%Y"), "Time": written("%H:%M:%S")},
    "month first": {"timestamp": written("%m/%d/%Y %H:%M:%S")},
    "with points": {"timestamp": written("%d.%m.%Y %H:%M:%S")},
    "twelve hours": {"timestamp": written("%m/%d/%Y %I:%M:%S %p")},
    "twelve hours beside a date": {"date": written("%m/%d/%Y"), "time": written("%I:%M:%S %p")},
    "twelve hours at noon": {"time": written("%I:%M:%S %p", MIDNIGHT - pd.Timedelta(hours=12))},
    "hhmmss beside a date": {"date": written("%Y-%m-%d"), "time": written("%H%M%S").astype(int)},
    "hhmmss": {"time": written("%H%M%S", MIDNIGHT - pd.Timedelta(minutes=601)).astype(int)},
    "a month's name": {"date": written("%d %b %Y"), "time": written("%H:%M:%S")},
    "a spreadsheet's days": {"date": 44347 + (SECONDS > 3), "time": written("%H:%M:%S")},
    "eight digits": {"date": written("%Y%m%d").astype(int), "time": written("%H:%M:%S")},
    "seconds of the day": {"date": written("%Y-%m-%d"), "time": (86396 + SECONDS) % 86400},
    "seconds that run on": {"date": written("%Y-%m-%d"), "time": SECONDS},
    "no date": {"time": written("%H:%M:%S")},
    "one doubtful date": {"date": "03/05/2021", "time": SECONDS},
    "hours that run on": {"time": [f"83:10:0{second}" for second in SECONDS]},
    "Python's objects": {"date": MIDNIGHT.dt.date, "time": MIDNIGHT.dt.time},
}


@pytest.mark.parametrize("form", CLOCKS)
def test_times_pass_midnight_however_they_are_written(tmp_path, form):
    frame = table(**CLOCKS[form])
    for source in (frame, saved(tmp_path, frame), saved(tmp_path, frame, "de.csv", sep=";", decimal=",")):
        tracks = mg.read_tracks(source)
        np.testing.assert_allclose(tracks.times - tracks.times[0], SECONDS)
        np.testing.assert_allclose(speeds(tracks), 5)


def test_files_of_different_days_do_not_share_frames(tmp_path):
    files = [saved(tmp_path, table(date=f"2021-05-0{day}", time=SECONDS), f"{day}.csv") for day in (1, 2)]
    assert mg.read_tracks(files).counts.tolist() == [1] * 16


def with_one(values, row, value):
    return [value if index == row else old for index, old in enumerate(values)]


TEN = [f"10:00:0{second}" for second in SECONDS]
IN_DOUBT = written("%d/%m/%Y %H:%M:%S", MIDNIGHT - pd.Timedelta(days=28))
# What is read, with which options; what the refusal says; the options that it advises; the speed then.
ADVICE = [
    (table(timestamp=IN_DOUBT), {}, "order of day and month.*--date-order dmy", {"date_order": "dmy"}, 5),
    (table(t=1621e9 + 200 * SECONDS), {}, "milliseconds.*--time-unit ms", {"time_unit": "ms"}, 25),
    (table(t=1621e15 + 2e8 * SECONDS), {}, "nanoseconds.*--time-unit ns", {"time_unit": "ns"}, 25),
    (table(t=SECONDS / 5, frame=SECONDS), {"fps": 30}, "30 disagrees.* 5 frames.*leave out", {}, 25),
    (
        table(t=SECONDS / 5, frame=SECONDS),
        {"fps": 30},
        "--column t= to go by the frame numbers",
        {"fps": 30, "columns": {"t": ""}},
        150,
    ),
    (table(t=SECONDS / 25), {"fps": 30}, "30 disagrees.* 25 frames", {}, 125),
    (table(t=SECONDS / 25), {"fps": 10}, "10 disagrees.* 25 frames", {}, 125),
    (table(t=4 * SECONDS, frame=SECONDS), {"fps": 25}, "--time-unit", {"fps": 25, "time_unit": "cs"}, 125),
    (table(t=SECONDS, vx=1.0), {}, "no vy column.*--interval", {"interval": 2}, 5),
]


@pytest.mark.parametrize(("frame", "options", "refusal", "advised", "speed"), ADVICE)
def test_the_advice_in_a_refusal_works(frame, options, refusal, advised, speed):
    with pytest.raises(mg.InputError, match=refusal):
        mg.read_tracks(frame, **options)
    np.testing.assert_allclose(speeds(mg.read_tracks(frame, **advised)), speed, rtol=1e-5)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"date": "2021-05-17", "time": with_one(TEN, 3, "83:10:07")}, "83:10:07"),
        ({"date": written("%Y-%m-%d"), "time": with_one(TEN, 3, "25:10:07")}, "25:10:07"),
        ({"time": with_one(TEN, 3, "10:70:07")}, "10:70:07"),
        ({"date": with_one(written("%Y-%m-%d"), 3, ""), "time": TEN}, "has no date"),
        ({"timestamp": with_one(written("%d/%m/%Y %H:%M:%S"), 3, "05/31/2021 23:59:59")}, "05/31/2021"),
    ],
)
def test_an_impossible_time_is_named(tmp_path, columns, cause):
    with pytest.raises(mg.InputError, match=f"line 5.*{cause}"):
        mg.read_tracks(saved(tmp_path, table(**columns)))


@pytest.mark.parametrize(
    "columns",
    [
        {"t": np.round(SECONDS / 30, 2)},
        {"t": np.round(SECONDS / 30, 2), "frame": SECONDS},
        {"t": np.round(SECONDS / 0.03), "frame": SECONDS},
        {"time": ["10:00:00"] * 3 + ["10:00:01"] * 5, "frame": SECONDS + 27},
    ],
)
def test_a_frame_rate_that_agrees_with_rounded_times_is_taken(columns):
    np.testing.assert_allclose(speeds(mg.read_tracks(table(**columns), fps=30)), 150)


@pytest.mark.parametrize("clocks", ["offset", "jittered", "one offset"])
def test_unlike_clocks_are_interpolated_at_the_advised_rate(clocks):
    random = np.random.default_rng(0)
    slips = {"offset": random.random(5), "jittered": random.uniform(-0.2, 0.2, (30, 5))}
    times = (np.arange(30)[:, None] + slips.get(clocks, np.array([0, 0, 0.3, 0, 0]))) / 5
    animals = np.tile(np.arange(5), 30)
    abreast = pd.DataFrame({"id": animals, "t": times.ravel(), "x": 12 * times.ravel(), "y": 2.0 * animals})
    with pytest.raises(mg.InputError, match="not sampled at the same times") as refusal:
        mg.read_tracks(abreast)
    result = mg.analyse_tracks(abreast, fps=float(re.search(r"--fps (\S+)", str(refusal.value))[1]))
    assert result.measures["speed"] == pytest.approx(12)
    assert result.measures["nearest_distance"] == pytest.approx(2)
    gappy = mg.read_tracks(abreast[(animals != 2) | ~abreast["t"].between(2, 4)], fps=5)
    assert np.isnan(gappy.positions[(gappy.times > 2.15) & (gappy.times < 3.85), 2]).all()


def test_a_height_is_z_unless_it_is_a_boxs():
    assert mg.read_tracks(table(t=SECONDS, height=SECONDS)).dim == 3
    assert mg.read_tracks(table(t=SECONDS, width=5, height=SECONDS)).dim == 2
    assert mg.read_tracks(table(t=SECONDS, width=5, height=SECONDS), columns={"z": "height"}).dim == 3
    assert mg.read_tracks(table(t=SECONDS, z=7.0, w=5, height=SECONDS)).positions[0, 0, 2] == 7


def test_an_index_is_read_as_a_column_and_may_repeat_one(tmp_path):
    linked = table(frame=SECONDS, particle=4).set_index("frame", drop=False)
    linked.to_csv(tmp_path / "linked.csv")
    (tmp_path / "linked.csv.gz").write_bytes(gzip.compress((tmp_path / "linked.csv").read_bytes()))
    for source in (linked, tmp_path / "linked.csv", tmp_path / "linked.csv.gz"):
        np.testing.assert_allclose(speeds(mg.read_tracks(source, fps=2)), 10)
    np.testing.assert_allclose(speeds(mg.read_tracks(table().set_axis(MIDNIGHT))), 5)
    with pytest.raises(mg.InputError, match="several columns are named 'frame', and they differ"):
        mg.read_tracks(linked.assign(frame=SECONDS + 1))


@pytest.mark.parametrize(("start", "gap"), [(56, 40), (10_056, 43)])
def test_seconds_with_a_gap_are_not_taken_for_hhmmss(start, gap):
    times = start + SECONDS + gap * (SECONDS > 3)
    np.testing.assert_array_equal(mg.read_tracks(table(time=times)).times, times)


@pytest.mark.parametrize("units", ["ms;cm;cm;cm²;-", "(ms);[cm];[cm];;"])
def test_a_row_of_units_under_the_header_is_honoured(tmp_path, units):
    for animal in "ab":
        rows = [f"{500 * n};{3 * n};{4 * n};2;1" for n in SECONDS]
        lines = ['"Subject";"one"', "Trial time;X center;Y center;Area;Zone", units, *rows]
        (tmp_path / f"{animal}.txt").write_text("\n".join(lines), encoding="utf-16")
    with pytest.raises(mg.InputError, match="--encoding utf-16"):
        mg.read_tracks(tmp_path)
    tracks = mg.read_tracks(tmp_path, encoding="utf-16")
    assert (tracks.length_unit, tracks.ids.tolist()) == ("m", ["a", "b"])
    np.testing.assert_allclose(speeds(tracks), 0.1)


def test_a_first_row_whose_labels_spell_units_is_data(tmp_path):
    (tmp_path / "t.csv").write_text("id,sex,t,x,y\ns,m,0,0,0\ns,m,1,3,4\n", encoding="utf-8")
    assert speeds(mg.read_tracks(tmp_path / "t.csv")).tolist() == [[5], [5]]


def test_a_height_beside_a_length_is_no_altitude():
    assert mg.read_tracks(table(t=SECONDS, length=9, height=SECONDS % 2)).dim == 2
