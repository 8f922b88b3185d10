"""Where things stand: the reed beds and woods of the dusk scene, and the rocks of the sea."""

import functools

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from murmur_gpu.render.declarations import MARSH_TILE, NOISE_SIZE
from murmur_gpu.render.look import Look

GROUND_OBSERVER = (0.0, -190.0, 1.9)  # m; a gap in the reeds, with the sunset behind the roost
STACK_HEADROOM = 1.1  # a stack's height over the box's
SHORE_ROCKS = 18

Rows = NDArray[np.float32]


@functools.cache
def noise_image() -> Image.Image:
    """Tiling fields: cloud, the two slopes of ripples, and the marsh map (land above a half)."""
    rng = np.random.default_rng(8)
    kx, ky = np.meshgrid(
        *(frequencies(NOISE_SIZE, 1 / NOISE_SIZE) for frequencies in (np.fft.rfftfreq, np.fft.fftfreq))
    )
    k = np.hypot(kx, ky)
    white = np.exp(2j * np.pi * rng.random(k.shape))
    swell = white * np.exp(-((k / 70) ** 2)) / (k**2 + 12**2) ** 1.1
    spectra = (
        white * (k > 0) / (k**2 + 9) ** 0.85,
        1j * kx * swell,
        1j * ky * swell,
        white / (k**2 + 60) ** 1.2,
    )
    fields = np.stack([np.fft.irfft2(spectrum) for spectrum in spectra], axis=-1)
    fields /= fields.std(axis=(0, 1))
    metres = ((np.arange(NOISE_SIZE) + 0.5) / NOISE_SIZE - 0.5) * MARSH_TILE
    x, y = np.meshgrid(metres, metres)
    mere = np.hypot(x / 170, (y + 70) / 190)  # open water under the flock, up to the observer
    fields[..., 3] = 0.7 * fields[..., 3] + np.clip(4 * (mere - 1), -3, 0.45)
    return Image.fromarray((127.5 + 36 * fields).clip(0, 255).astype(np.uint8))


def plant_billboards() -> Rows:
    """A row for each billboard, far ones first: x, y, width (negative to flip it), height, layer, shade."""
    rng = np.random.default_rng(5)
    woods = _trees(rng, 1500, 110, 2.6), _trees(rng, 900, 70, 1.35)
    return np.concatenate([*woods, _reed_beds(rng), _observers_reeds()]).astype(np.float32)


def _trees(rng: np.random.Generator, distance: float, count: int, scale: float) -> NDArray[np.float64]:
    bearing = (np.arange(count) + rng.uniform(-0.7, 0.7, count)) * 2 * np.pi / count
    places = distance * np.column_stack([np.cos(bearing), np.sin(bearing)])
    sizes = scale * rng.uniform(0.6, 1.25, (count, 1)) * (75, 17)
    return _billboards(rng, places, sizes, layer=1)


def _reed_beds(rng: np.random.Generator, count: int = 1100) -> NDArray[np.float64]:
    places = rng.normal((0, -40), 210, (40 * count, 2)).clip(-790, 790)
    column, row = ((places / MARSH_TILE + 0.5) * NOISE_SIZE).astype(int).T
    inland = np.asarray(noise_image())[row, column, 3] - 127.5
    places = places[(inland > 0) & (rng.random(len(places)) < np.exp(-inland / 7))][:count]  # banks first
    distance = np.hypot(*(places - GROUND_OBSERVER[:2]).T)
    order = np.argsort(-distance)
    widths = 11 + distance[order] / 25
    return _billboards(
        rng, places[order], np.column_stack([widths, rng.uniform(2.6, 3.8, len(places))]), layer=0
    )


def _observers_reeds() -> NDArray[np.float64]:
    places = np.array([(-44, 74), (52, 80), (-36, 66), (43, 70), (-21, 30), (25, 34), (-8.2, 12), (10.5, 14)])
    sizes = np.tile((9.5, 3.0), (len(places), 1))
    return _billboards(np.random.default_rng(1), places + GROUND_OBSERVER[:2], sizes, layer=0)


def _billboards(
    rng: np.random.Generator, places: NDArray[np.float64], sizes: NDArray[np.float64], layer: int
) -> NDArray[np.float64]:
    count = len(places)
    flips = rng.choice([-1, 1], count) if layer else 1  # reeds all lean with the wind
    shades = rng.uniform(0.75, 1.25, count)
    return np.column_stack([places, sizes[:, 0] * flips, sizes[:, 1], np.full(count, layer), shades])


def sea_stacks(look: Look) -> Rows:
    """A row for each pillar: x, y, radius, height, turn (rad), and one unused."""
    height = stack_height(look)
    rows = [(x, y, radius, height, 2.4 * i, 0) for i, (x, y, radius) in enumerate(look.pillars)]
    return np.array(rows, np.float32).reshape(-1, 6)


def stack_height(look: Look) -> float:
    return max(STACK_HEADROOM * look.box[2], 20.0)


def shore_rocks(look: Look) -> Rows:
    """Rows as for the stacks: a bay that wraps round the north and west of the box, clear of it."""
    if look.boundary != "walls":  # nothing would keep the birds off it
        return np.zeros((0, 6), np.float32)
    rng = np.random.default_rng(6)
    centre = np.array(look.box[:2]) / 2
    reach = float(np.hypot(*centre))
    bearing = np.linspace(1.35, 3.7, SHORE_ROCKS)
    radius = reach * rng.uniform(0.25, 0.55, SHORE_ROCKS)
    distance = radius + reach * (1.05 + 0.9 * (bearing - 3.0) ** 2)
    places = centre + distance[:, None] * np.column_stack([np.cos(bearing), np.sin(bearing)])
    heights = radius * rng.uniform(0.2, 0.55, SHORE_ROCKS)
    return np.column_stack([places, radius, heights, 7 * bearing**2, 0 * bearing]).astype(np.float32)
