"""Each entry's estimators and judging, on planted flocks whose answers are known."""

import numpy as np
import pytest

from murmur_gpu.gallery import ENTRIES
from murmur_gpu.gallery.flight import Sample

SEEDS = 3


def plane(numbers):
    return np.stack([np.real(numbers), np.imag(numbers)], axis=-1)


def planted(times, positions, velocities, **rest):
    """From complex numbers that broadcast to (seed, time, bird)."""
    places, motions, _ = np.broadcast_arrays(positions, velocities, np.zeros((SEEDS, len(times), 1)))
    return Sample(np.array(times, float), plane(places), plane(motions), **rest)


def ring(birds):
    return np.exp(2j * np.pi * np.arange(birds) / birds)


def fan(order):
    """Headings of this polarisation, for `ring(100)`, with no milling. It may differ from time to time."""
    return np.exp(1j * np.arccos(order)[..., None] * np.tile([1, -1], 50))


def judged(name, samples, values, verdicts):
    rows = ENTRIES[name].judge(samples)
    np.testing.assert_allclose([row.ours[0] for row in rows], values, rtol=1e-3, atol=1e-7)
    assert [row.passed for row in rows] == [bool(it) for it in verdicts]


def test_vicsek_averages_after_the_transient():
    orders = {1: 0.95, 2: 0.87, 3: 0.62, 4: 0.29, 5: 0.13}
    samples = {noise: planted([0, 299, 300, 1000], 0, fan([0, 0, it, it])) for noise, it in orders.items()}
    judged("vicsek", samples, list(orders.values()), [1, 0, 1, 0, 1])


@pytest.mark.parametrize(("width", "strength"), [(0.25, np.sinc(0.25)), (1, 0)])
@pytest.mark.parametrize("mode", [1, 1j, 1 - 1j])
def test_a_band_is_found_along_any_long_mode_and_across_the_faces(mode, width, strength):
    across, along = np.meshgrid((np.arange(100) - 49.5) / 100 * width, np.arange(10) / 10)
    places = (across / np.conj(mode) + along * 1j * mode).ravel() * 64
    places = places.real % 64 + 1j * (places.imag % 64)
    samples = {
        0.6: planted([0, 10], 0, fan([0, 0.75])),
        0.65: planted([0, 10], 0, fan([0, 0.11])),
        "wide": planted([10], places, 1, params={"space.box": (64,) * 3}),
    }
    judged("vicsek-vectorial", samples, [0.75, 0.11, strength], [1, 0, width < 1])


def test_couzins_states_are_told_apart():
    flocks = [1j * ring(100) * np.tile([1, -1], 50), 1j * ring(100), fan(0.9), fan(1)]
    flocks = [planted([0], 5 + ring(100), it) for it in flocks]
    names = list(ENTRIES["couzin-states"].flights(True))
    judged("couzin-states", dict(zip(names, flocks, strict=True)), [0, 0, 0, 1, 0.9, 0, 1, 0], [1] * 8)
    backwards = dict(zip(names, flocks[::-1], strict=True))
    judged("couzin-states", backwards, [1, 0, 0.9, 0, 0, 1, 0, 0], [0, 1, 0, 0, 0, 0, 0, 1])


@pytest.mark.parametrize(("falls_below", "verdicts"), [(1.5, [1, 1, 1, 1]), (4, [1, 1, 1, 0])])
def test_a_loop_that_is_mere_lag_fails(falls_below, verdicts):
    """Order follows the radius 70 s late, which is enough for a loop at the quicker pace."""
    samples = {}
    for leg, flight in ENTRIES["couzin-hysteresis"].flights(True).items():
        times = np.array(flight.times)
        radii = np.interp((times - 70) / leg, range(7), flight.ramp["zones.orientation"])
        ordered = radii > np.where(times - 70 < 3 * leg, 4, falls_below)
        samples[leg] = planted(times, 0, fan(np.where(ordered, 0.9, 0.1)))
    judged("couzin-hysteresis", samples, [0.1, 0.9, 0.1, 0.9 if verdicts[-1] else 0.1], verdicts)


def test_sorting_is_along_the_course():
    speeds = np.random.default_rng(0).normal(3, 0.05, (SEEDS, 50))
    course, traits = np.exp(2j), {"flight.speed": speeds}
    samples = {
        name: planted([0, 200], way * course * speeds[:, None] ** 9 * [[-1], [1]], course, traits=traits)
        for name, way in (("couzin", 1), ("couzin-2002", -1))
    }
    judged("speed-sorting", samples, [1, -1], [1, 0])


def test_leaders_are_judged_by_travel_and_split_flocks_left_out():
    def travelling(degrees, gaps=1):
        ends = 200 * np.exp(1j * np.radians(degrees))[:, None, None] * np.array([[0], [1]])
        return planted([300, 500], 50j + ends + np.reshape(gaps, (-1, 1, 1)) * np.arange(10), -1)

    samples = {(30, 3): travelling([30, -30, 30]), (100, 10): travelling([15, -15, 15])}
    samples |= {60: travelling([16, 44, 0], gaps=[5, 5, 7]), 170: travelling([-175, 42, 85])}
    judged("couzin-leaders", samples, [*np.cos(np.radians([30, 15])), 1, 1 / 3], [1, 0, 1, 0])
    samples[60] = travelling([30, 30, 30], gaps=7)
    judged("couzin-leaders", samples, [*np.cos(np.radians([30, 15])), np.nan, 1 / 3], [1, 0, 0, 0])


@pytest.mark.parametrize(
    ("speed", "ways", "radius", "passes"), [(1.41, [-1, -1], 1.3, True), (1.38, [1, -1], 1.37, False)]
)
def test_a_double_mill_is_no_mill(speed, ways, radius, passes):
    places = 9 + radius * ring(100) * np.array([[3], [1]])
    mill = planted([159, 200], places, 1j * speed * ring(100) * np.tile(ways, 50))
    judged("dorsogna", {"mill": mill}, [speed, passes, radius], [passes] * 3)


@pytest.mark.parametrize(("winding", "scale"), [(1, 1), (-1, 1), (2, 1.03)])
def test_swarmalators_radii_and_order(winding, scale):
    disc = 0.9535 * np.sqrt((np.arange(50) + 0.5) / 50)[:, None] * ring(8)
    phases = {"phase": np.broadcast_to(winding * np.angle(ring(40)) + 1, (SEEDS, 1, 40))}
    samples = {
        "disc": planted([100], 2 + scale * disc.ravel(), 0),
        "ring": planted([100], 2j + scale * 0.954 * ring(40), 0, fields=phases),
    }
    judged("swarmalator", samples, [0.9535 * scale, 0.954 * scale, scale == 1], [scale == 1] * 3)


@pytest.mark.parametrize(
    ("exact", "fast", "stalled", "drift", "passes"),
    [(3.505e-5, 1e-6, 0.7, 0, 1), (3.6e-5, 2e-5, 0.4, 1e-4, 0)],
)
def test_cucker_smale_ratios_and_drift(exact, fast, stalled, drift, passes):
    def decaying(left, drift=0):
        return planted(
            [0, 5, 20], 0, 1 + np.array([[0], [drift], [0]]) + 3 * np.sqrt(left)[:, None] * ring(9)
        )

    samples = {
        0: decaying([1, exact, 0]),
        0.25: decaying([1, 1, fast], drift),
        1.5: decaying([1, 1, stalled]),
    }
    judged("cucker-smale", samples, [exact, fast, stalled, drift], [passes] * 4)


@pytest.mark.parametrize(
    ("rate", "lag", "control", "short", "passes"), [(0.19, 90, 5e-4, 0.2, 1), (0.22, 170, 2e-3, 0.1, 0)]
)
def test_species_may_circle_either_way(rate, lag, control, short, passes):
    def circling(rate, lag, birds=4):
        times = np.linspace(0, 300, 101)
        angles = rate * np.maximum(times, 150)[:, None] + np.repeat([0, np.radians(lag)], birds // 2)
        return planted(times, 0, np.exp(1j * angles * np.reshape([1, -1, 1], (-1, 1, 1))))

    samples = {
        "all pairs": circling(rate, lag),
        "control": circling(control, 0, 4000),
        "range 1": circling(short, 90),
    }
    judged("nonreciprocal", samples, [rate, lag, control, short], [passes] * 4)


def test_active_particles_spread_and_unevenness():
    squares = np.array([0.0497, 1.136 * 1.05, 22.0])
    travel = plane(np.broadcast_to(np.sqrt(squares)[:, None] * ring(5), (SEEDS, 3, 5)))
    even = 6.4 * (np.arange(4)[:, None] + 1j * np.arange(4) + 0.5 + 0.5j).ravel()
    half, box = np.tile(even[:8], 2), {"space.box": (25.6,) * 3}
    samples = {"free": planted([0.1, 1, 10], 0, np.ones(5), fields={"travel": travel})}
    clustering, spreading = (
        planted([70, 100], np.array(it), 1, params=box) for it in ([even, half], [half, even])
    )
    judged("active-brownian", samples | {0.01: clustering, 0.5: spreading}, [*squares, 1, 0], [1, 0, 1, 1, 1])
    judged("active-brownian", samples | {0.01: spreading, 0.5: clustering}, [*squares, 0, 1], [1, 0, 1, 0, 0])
