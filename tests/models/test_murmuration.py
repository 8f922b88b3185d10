"""The default flock over minutes of flight. Run with `-m long`; `-s` prints the figures."""

import numpy as np
import pytest
from flocks import after
from scipy.spatial import ConvexHull, KDTree

import murmur_gpu as mg

pytestmark = [pytest.mark.long, pytest.mark.timeout(3600)]


def test_five_minutes_over_the_roost():
    sim = mg.Simulation("starling")
    rows = []
    for _ in range(300):
        positions = after(sim, 60).positions
        variances, axes = np.linalg.eigh(np.cov(positions.T))
        from_roost = np.linalg.norm(positions - sim.params["leash.roost"], axis=1)
        nearest = KDTree(positions).query(positions[::10], 2)[0][:, 1].mean()
        thickness = np.sqrt(variances[0] / variances[2])
        rows.append([sim.measure().polarisation, thickness, abs(axes[2, 0]), from_roost.max(), nearest])
    print("\nΦ, thickness ratio, thin axis · up, farthest bird, nearest neighbour: least, median, most")
    print(np.quantile(rows, [0, 0.5, 1], axis=0).round(3))
    polarisation, thickness, upright, farthest, nearest = np.transpose(rows)
    print(f"Φ > 0.9 for {np.mean(polarisation > 0.9):.0%} of the time")
    assert np.mean(polarisation > 0.9) > 0.8
    assert np.median(thickness) < 0.3
    assert np.median(upright) > 0.95
    assert farthest.max() < 200
    assert nearest.min() > 0.7
    assert nearest.max() < 1.5


def test_a_falcon_opens_a_hole_and_the_flock_recovers():
    sim = mg.Simulation("starling")
    sim.step(600)
    calm = sim.measure().polarisation
    sim.set({"predator.mode": "hunt"})
    polarisation, holes = [], []
    for _ in range(40 * 6):
        state = after(sim, 10)
        polarisation.append(sim.measure().polarisation)
        offsets = state.positions - state.predator.position
        distances = np.linalg.norm(offsets, axis=1)
        near = offsets[distances < 30]
        if len(near) > 1000 and (ConvexHull(near).equations[:, 3] < 0).all():  # birds on every side
            holes.append(distances.min())
    sim.set({"predator.mode": "off"})
    recovery = []
    for _ in range(120):
        sim.step(60)
        recovery.append(sim.measure().polarisation)
    tallies = state.predator
    print(f"\nclosest {tallies.closest_approach:.3f} m, {tallies.bubble_pushes} pushes")
    print(f"Φ {calm:.3f}, down to {min(polarisation):.3f}, back to {np.median(recovery[-30:]):.3f}")
    print(f"hole {np.median(holes):.1f} m, inside for {len(holes) / 6:.1f} s; {np.round(recovery[::10], 2)}")
    assert np.median(holes) > 4.5  # wider than the bubble, so made by steering
    assert tallies.closest_approach >= 4
    assert tallies.bubble_pushes < 1e-5 * sim.birds * 2400
    assert min(polarisation) < calm - 0.05
    assert np.median(recovery[-30:]) > 0.9
