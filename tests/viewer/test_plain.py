"""The plain setting, read off its pictures as a reader would: with the scale bar and the key."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pytest
from scipy import ndimage

import murmur_gpu as mg
from murmur_gpu.io.scene_file import find_scene
from murmur_gpu.models.presets import PRESETS
from murmur_gpu.models.scene import Scene
from murmur_gpu.render import Camera, Look
from murmur_gpu.render.legend import HEIGHT, legend_of
from murmur_gpu.rules import Field, Rule
from murmur_gpu.viewer import film, scales
from murmur_gpu.viewer.controller import Controller
from murmur_gpu.viewer.replay import Replay
from murmur_gpu.viewer.scales import trail_time
from murmur_gpu.viewer.view import View

SIZE = (500, 500)
PLACES = [(4, 2), (1, 1), (2, 3)]  # whose order by cell is not that by id
STRAIGHT = {"noise.strength": 0, "neighbours.radius": 1e-3}


@pytest.fixture(scope="module")
def shared_view():
    return View(Controller(PRESETS["vicsek"]), Look())


@pytest.fixture
def view(shared_view):
    shared_view.trail = 0.0
    shared_view.controller.restart(PRESETS["vicsek"])
    shared_view.aim(1.0, 0.0)
    shared_view.look = replace(shared_view.look, colour="heading", glyphs="automatic")
    return shared_view


def show(view, values, positions=None, velocities=None, birds=None, seconds=0.0):
    """A picture of Vicsek's model, after so many seconds of watching."""
    base = PRESETS["vicsek"]
    scene = replace(base, model=base.model.with_values(values), birds=birds or len(positions))
    view.controller.restart(scene)
    if positions is not None:
        view.controller.simulation = mg.Simulation(scene, positions=positions, velocities=velocities)
    list(film.shots(view, SIZE, seconds, 1, 30))
    return view.picture(SIZE).astype(int)


def legend_top(view):
    return SIZE[1] - HEIGHT * legend_of(SIZE, view.camera, view.look)[0].em


def pixel_of(view, point):
    """Row and column."""
    right, up, _ = view.camera.axes() @ (np.pad(point, (0, 3 - len(point))) - view.camera.eye)
    column, row = (np.array([right, -up]) / view.camera.half_extent(SIZE) + 1) / 2 * SIZE
    return int(row), int(column)


def coloured(picture):
    return np.ptp(picture, axis=-1) > 12


def bar_pixels(view, picture):
    row = picture[(SIZE[1] + legend_top(view)) // 2 + 1].max(axis=-1) < 80  # black, unlike a colour bar
    runs, _ = ndimage.label(row)
    return np.bincount(runs)[1:].max()


def read_off_the_bar(view, picture):
    """The number of each bird at PLACES."""
    row = picture[(SIZE[1] + legend_top(view)) // 2]
    bar = row[coloured(row)]
    shares = [
        np.abs(bar - picture[pixel_of(view, it)]).sum(axis=1).argmin() / (len(bar) - 1) for it in PLACES
    ]
    return np.interp(shares, (0, 1), view.look.colouring.span)


def test_a_model_is_drawn_plain_unless_it_flies_like_a_bird(tmp_path):
    (path := tmp_path / "a.toml").write_text(
        'preset = "starling"\n[pieces]\nmotion = "limited_turn"', "utf-8"
    )
    assert find_scene(path).setting == "plain"
    settings = {name: PRESETS[name].setting for name in ("starling-field", "mill", "vicsek", "couzin")}
    assert settings == {"starling-field": "dusk", "mill": "sea", "vicsek": "plain", "couzin": "plain"}
    assert Scene("starling", PRESETS["couzin"].model, 10).setting == "plain"
    assert Scene("mine", PRESETS["starling"].model, 10).setting == "dusk"


@pytest.mark.parametrize("box", [0.25, 5, 640])
def test_the_scale_bar_measures_the_box(view, box):
    picture = show(
        view, {"space.box": box, "flight.speed": box / 100, **STRAIGHT}, [(box / 2, box / 2)], [(1, 0)]
    )
    assert picture[0, 0].tolist() == [255] * 3
    edges = np.flatnonzero(picture[60, :, 0] < 200)
    length, unit = legend_of(SIZE, view.camera, view.look)[0].scale.split()
    assert unit == "m"
    assert np.ptp(edges) > 0.75 * SIZE[0]
    assert np.ptp(edges) / bar_pixels(view, picture) * float(length) == pytest.approx(box, rel=0.03)


def test_the_scale_bar_and_speeds_of_real_tracks_are_in_their_own_units():
    positions = np.array([[0, 0], [400, 0], [0, 300]]) + np.arange(5)[:, None, None] * np.array([[7, 0]])
    tracks = mg.read_tracks(positions.astype(float), length_unit="px")
    view = View(Replay(tracks, replace(tracks.scene(), setting="plain")), Look(glyphs="dots"), colour="speed")
    view.aim(1.0, 0.0, wait=True)
    picture = view.picture(SIZE).astype(int)
    dots, count = ndimage.label(coloured(picture[: legend_top(view)]))
    columns = np.array(ndimage.center_of_mass(dots > 0, dots, range(1, count + 1)))[:, 1]
    length, unit = legend_of(SIZE, view.camera, view.look)[0].scale.split()
    assert (count, unit, view.look.colouring.unit) == (3, "px", "px/frame")
    assert np.ptp(columns) / bar_pixels(view, picture) * float(length) == pytest.approx(400, rel=0.03)
    assert np.mean(view.look.colouring.span) == pytest.approx(7, abs=0.3)


@pytest.mark.parametrize("degrees", [0, 90, 200, 315])
def test_an_arrow_points_along_its_heading_in_the_wheels_colour(view, degrees):
    heading = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    picture = show(view, STRAIGHT, [(1.5, 3.5)], [0.03 * heading])
    top, middle = legend_top(view), pixel_of(view, (1.5, 3.5))
    ahead = (np.argwhere(coloured(picture[:top])) - middle) @ (-heading[1], heading[0])
    assert np.ptp(ahead) > 14
    assert (ahead < 0).sum() > 1.5 * (ahead > 0).sum()  # it tapers to its tip
    ring = np.argwhere(coloured(picture[top:]))
    centre, radius = (ring.min(axis=0) + ring.max(axis=0)) / 2, 0.38 * np.ptp(ring[:, 0])
    row, column = np.round(centre + radius * np.array([-heading[1], heading[0]])).astype(int)
    assert np.abs(picture[top + row, column] - picture[middle]).max() < 12


def test_a_speed_is_read_off_the_bar(view):
    view.look = replace(view.look, colour="speed", glyphs="dots")
    speeds = [0.1, 0.45, 0.7]
    picture = show(view, STRAIGHT, PLACES, np.outer(speeds, (1, 0)))
    assert read_off_the_bar(view, picture) == pytest.approx(speeds, abs=0.02)


@pytest.mark.parametrize("setting", ["plain", "sea"])
def test_each_group_has_its_own_swatch(view, setting):
    view.look = replace(view.look, glyphs="dots")
    groups = {"groups": {"first": {"birds": 1}, "second": {"birds": 1}}}
    show(view, STRAIGHT | groups, PLACES, [(1, 0)] * 3)
    assert view.look.colouring.names == ("rest", "first", "second")
    view.controller.choose_setting(setting)
    view.aim(1.0, 0.0, wait=True)
    view.look = replace(view.look, colour="group", bird_scale=3)
    picture = view.picture(SIZE).astype(int)
    strip = picture[legend_top(view) :]
    swatches = [(213, 94, 0), (0, 114, 178), (168, 173, 179)]
    rows = [np.argwhere(np.abs(strip - it).max(axis=-1) < 3)[:, 0] for it in swatches]
    assert min(map(len, rows)) > 50
    assert rows[0].mean() < rows[1].mean() < rows[2].mean()
    for place, swatch in zip(PLACES, swatches, strict=True):
        assert np.abs(picture[pixel_of(view, place)] - swatch).max() < (8 if setting == "plain" else 30)


@dataclass(frozen=True)
class Carrying(Rule):
    section = "carrying"
    wgsl = "fn steer(p: Params, me: Bird) -> vec3f { return vec3f(); }"
    fields: ClassVar = {"energy": Field(0.0, "J"), "load": Field((0, 0, 0), "kg"), "phase": Field(0.0, "rad")}


def test_fields_are_read_off_their_keys(view, storage):
    scene = PRESETS["vicsek"].with_rules([Carrying()])
    scene = replace(scene, birds=3, model=scene.model.with_values(STRAIGHT))
    headings = np.array([0.3, 2.0, 4.5])
    fields = {
        "energy": [-20.0, 5.0, 70.0],
        "load": [(3, 4, 0), (0, 0, 1), (1, 2, 2)],
        "phase": headings + math.tau * np.array([0, -1, 3]),
    }
    velocities = np.column_stack([np.cos(headings), np.sin(headings)])
    view.controller.restart(scene)
    view.controller.simulation = mg.Simulation(scene, positions=PLACES, velocities=velocities, fields=fields)

    def shown(colour):
        view.look = replace(view.look, colour=colour, glyphs="dots")
        view.aim(1.0, 0.0, wait=True)
        return view.picture(SIZE).astype(int)

    view.aim(1.0, 0.0, wait=True)
    assert view.look.colour == "phase"
    top = legend_top(view)
    assert np.abs(shown("phase")[:top] - shown("heading")[:top]).max() <= 1
    assert read_off_the_bar(view, shown("energy")) == pytest.approx(fields["energy"], abs=2.5)
    assert read_off_the_bar(view, shown("load")) == pytest.approx([5, 1, 3], abs=0.15)
    assert (view.look.colouring.label, view.look.colouring.unit) == ("|load|", "kg")
    show(view, {}, birds=3)
    assert view.look.colour == "heading"


def test_a_flock_at_rest_is_dots(view):
    def size_of(speed):
        picture = show(view, STRAIGHT | {"flight.speed": speed}, birds=1)
        return np.ptp(np.argwhere(coloured(picture[: legend_top(view)])), axis=0)

    assert size_of(0.03).max() > 13
    assert size_of(0).tolist() == pytest.approx([9.5, 9.5], abs=1.6)
    view.look = replace(view.look, glyphs="arrows")
    assert size_of(0).max() > 13


@pytest.mark.parametrize("start", [1.0, 3.4])
def test_a_trail_covers_its_time_and_does_not_streak_across_a_periodic_box(view, start):
    view.trail = 40.0  # steps, of 0.03 m
    picture = show(view, STRAIGHT, [(start, 2.5)], [(0.03, 0)], seconds=2.5)
    marked = coloured(picture[: legend_top(view)]).any(axis=0)
    end, places = start + 75 * 0.03, np.arange(0.05, 5, 0.1)
    behind = (end - places) % 5
    drawn = marked[[pixel_of(view, (x, 2.5))[1] for x in places]]
    assert drawn[(behind < 1.1) & (np.abs(places - 2.5) < 2.4)].all()
    assert not drawn[(behind > 1.3) & (behind < 4.8)].any()


def test_trails_change_colour_with_their_birds(view):
    view.trail = 40.0
    assert coloured(show(view, STRAIGHT, [(1, 1)], [(0.03, 0)], seconds=1)[: legend_top(view)]).any()
    view.look = replace(view.look, colour="plumage")
    picture = view.picture(SIZE).astype(int)
    assert picture[pixel_of(view, (1.5, 1))[0] - 2 :][:5, pixel_of(view, (1.5, 1))[1]].min() < 245
    assert (picture[..., 0] <= picture[..., 2]).all()  # the ink is bluish, and +x was red


def test_an_intervention_leaves_no_trail(view):
    view.trail = 40.0
    show(view, STRAIGHT, [(1, 1), (2, 2)], [(0.03, 0)] * 2, seconds=1)
    trailed = coloured(view.picture(SIZE)[: legend_top(view)]).sum()
    view.controller.stretch()
    view.aim(1.0, 0.03, wait=True)
    assert coloured(view.picture(SIZE)[: legend_top(view)]).sum() < 0.7 * trailed


def test_in_3d_a_near_bird_hides_a_far_one_whatever_their_ids(view):
    values = STRAIGHT | {"space.dim": 3}
    view.look = replace(view.look, glyphs="dots")
    show(view, values, birds=2)
    near, far = 2.5 + np.outer((-1, 1), view.camera.axes()[2])
    east, west = (0.03, 0, 0), (-0.03, 0, 0)
    for places, velocities in (((near, far), (east, west)), ((far, near), (west, east))):
        red, _, blue = show(view, values, places, velocities)[pixel_of(view, near)]
        assert red > blue + 100


def test_a_crowd_too_fine_for_glyphs_shows_its_density_and_zooms_in_to_arrows(view):
    places = np.random.default_rng(0).random((140_000, 2)) * (200, 400)
    picture = show(view, STRAIGHT | {"space.box": 400}, places, np.tile((0.03, 0), (len(places), 1)))
    row, _ = pixel_of(view, (0, 200))
    full, empty = (picture[row - 20 : row + 20, pixel_of(view, (x, 0))[1], 1].mean() for x in (100, 300))
    assert 80 < full < 225
    assert empty == 255
    near = view.renderer.picture(SIZE, view._labelled_flock(), Camera.top_down((100, 200), 4), view.look)
    inside = np.abs(places - (100, 200.26)).max(axis=1, initial=0) < 1.7
    assert all(
        coloured(near[int(250 - (y - 200) * 125), int(250 + (x - 100) * 125)]) for x, y in places[inside]
    )
    assert 0.01 < coloured(near[: legend_top(view)]).mean() < 0.1


def test_a_picture_repeats_exactly(view):
    view.trail = None
    first, second = (show(view, {}, birds=800, seconds=0.5) for _ in range(2))
    assert view.look.trail > 0
    np.testing.assert_array_equal(first, second)


def test_a_steady_frame_creates_nothing(view, device, monkeypatch):
    view.trail = None
    show(view, {}, birds=100, seconds=0.1)
    for name in dir(type(device)):
        if name.startswith("create_") and name not in ("create_command_encoder", "create_buffer"):
            monkeypatch.setattr(device, name, lambda *_, name=name, **__: pytest.fail(f"called {name}"))
    monkeypatch.setattr(device.queue, "write_texture", lambda *_: pytest.fail("drew the legend again"))
    view.controller.advance(1 / 30)
    view.aim(1.0, 1 / 30, wait=True)
    view.picture(SIZE)


@pytest.mark.parametrize("numbers", [[0, 0], [0.03, 0.03], [-3, 250], [1e-7, 4e-7], [11.2, 12.9, np.nan]])
def test_a_fitted_colour_scale_takes_in_its_numbers_and_then_holds_still(numbers):
    numbers = np.array(numbers, float)
    low, high = span = scales.colour_span((1e3, 2e3), numbers)
    assert low <= np.nanmin(numbers) <= np.nanmax(numbers) <= high
    assert (
        0 < high - low <= 2.2 * (max(np.nanmax(numbers) - np.nanmin(numbers), 0.1 * np.nanmax(numbers)) or 1)
    )
    assert scales.colour_span(span, 1.001 * numbers) == span


def test_the_usual_trail_outlasts_a_frame_however_fast_the_flock():
    for rate in (0.7, 1.0, 6.0, 60.0):
        assert trail_time(0.0, np.array([1e3]), 12, 0.1, rate) > rate / 30


def test_a_long_flock_is_framed_between_the_panels(view, monkeypatch):
    line = np.outer(np.linspace(0, 30, 31), (1, 0))
    show(view, STRAIGHT | {"space.boundary": "open"}, line, np.tile([0.0, 1.0], (31, 1)))
    monkeypatch.setattr(view.rig, "clear_width", 0.5)
    view.aim(1.0, math.inf)
    columns = np.flatnonzero(coloured(view.picture(SIZE))[: legend_top(view)].any(axis=0))
    assert 0.25 * SIZE[0] < columns[0] < 0.4 * SIZE[0] < 0.6 * SIZE[0] < columns[-1] < 0.75 * SIZE[0]
