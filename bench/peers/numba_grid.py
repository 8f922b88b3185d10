"""A counting-sort grid over the bounding box, compiled for all cores."""

import numba
import numpy as np

_THIN = 4  # cells are this many times narrower along x, so that a row can be clipped to the ball
_CHUNK = 256  # birds that share a thread's scratch arrays


@numba.njit(fastmath=True)
def _sorted(positions, size):
    """The order, the positions in it from the box's corner, each cell's first slot, and the grid's shape."""
    low, high = positions[0].copy(), positions[0].copy()
    for bird in range(len(positions)):
        for axis in range(3):
            low[axis], high[axis] = (
                min(low[axis], positions[bird, axis]),
                max(high[axis], positions[bird, axis]),
            )
    scale = np.array([_THIN / size, 1 / size, 1 / size], np.float32)
    shape = ((high - low) * scale).astype(np.int64) + 2
    keys, starts = np.empty(len(positions), np.int32), np.zeros(shape.prod() + 2, np.int32)
    for bird in range(len(positions)):
        key = 0
        for axis in (2, 1, 0):
            key = key * shape[axis] + int((positions[bird, axis] - low[axis]) * scale[axis])
        keys[bird] = key
        starts[key + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    order, points = np.empty(len(keys), np.int32), np.empty_like(positions)
    for bird, key in enumerate(keys):
        slot = starts[key + 1]
        starts[key + 1] += 1
        order[slot] = bird
        for axis in range(3):
            points[slot, axis] = positions[bird, axis] - low[axis]
    return order, points, starts, shape


@numba.njit(inline="always", fastmath=True)
def _within(points, starts, shape, size, slot, radius, slots, squares):
    """List the others within `radius`, from only the cells that the ball touches and with no branch."""
    px, py, pz = points[slot, 0], points[slot, 1], points[slot, 2]
    count, scale, reach = 0, 1 / size, radius * np.float32(1.001)
    for z in range(max(int((pz - reach) * scale), 0), min(int((pz + reach) * scale) + 1, shape[2])):
        gap_z = max(z * size - pz, pz - (z + 1) * size, 0)
        for y in range(max(int((py - reach) * scale), 0), min(int((py + reach) * scale) + 1, shape[1])):
            gap_y = max(y * size - py, py - (y + 1) * size, 0)
            left = reach * reach - gap_y * gap_y - gap_z * gap_z
            if left < 0:
                continue
            row, half = shape[0] * (y + shape[1] * z), np.sqrt(left)
            first = starts[row + max(int((px - half) * scale * _THIN), 0)]
            end = starts[row + min(int((px + half) * scale * _THIN) + 1, shape[0])]
            for other in range(np.uint32(first), np.uint32(end)):
                dx, dy, dz = points[other, 0] - px, points[other, 1] - py, points[other, 2] - pz
                square = dx * dx + dy * dy + dz * dz
                slots[np.uint32(count)], squares[np.uint32(count)] = other, square
                count += (square <= radius * radius) & (other != slot)
    return count


@numba.njit(parallel=True, fastmath=True)
def _nearest(positions, k, size, ranges):
    order, points, starts, shape = _sorted(positions, size)
    found = np.empty((len(points), k), np.int32)
    for chunk in numba.prange(-(-len(points) // _CHUNK)):
        slots, squares = np.empty(len(points) + 1, np.uint32), np.empty(len(points) + 1, np.float32)
        for slot in range(chunk * _CHUNK, min((chunk + 1) * _CHUNK, len(points))):
            bird, count = order[slot], 0
            radius = np.float32(1.06) * ranges[bird] + np.float32(0.02) * size
            while count < k - 1:
                count = _within(points, starts, shape, size, slot, radius, slots, squares)
                radius *= np.float32(1.5)
            while count > k - 1:  # the guess seldom lets in more than two too many
                count -= 1
                farthest = np.argmax(squares[: count + 1])
                slots[farthest], squares[farthest] = slots[count], squares[count]
            found[bird, 0] = bird
            for rank in range(count):
                found[bird, rank + 1] = order[slots[rank]]
    return found


@numba.njit(parallel=True, fastmath=True)
def _gather(positions, headings, radius, close):
    order, points, starts, shape = _sorted(positions, radius)
    directions = headings[order]
    counts, totals = np.zeros(len(points), np.int32), np.zeros((len(points), 3), np.float32)
    for chunk in numba.prange(-(-len(points) // _CHUNK)):
        slots, squares = np.empty(len(points) + 1, np.uint32), np.empty(len(points) + 1, np.float32)
        for slot in range(chunk * _CHUNK, min((chunk + 1) * _CHUNK, len(points))):
            count = counts[order[slot]] = _within(points, starts, shape, radius, slot, radius, slots, squares)
            tx, ty, tz = 0.0, 0.0, 0.0
            for index in range(count):
                other, square = slots[index], squares[index]
                pull = 1 - 1 / np.sqrt(square) if square < close * close else 1.0
                tx += directions[other, 0] + pull * (points[other, 0] - points[slot, 0])
                ty += directions[other, 1] + pull * (points[other, 1] - points[slot, 1])
                tz += directions[other, 2] + pull * (points[other, 2] - points[slot, 2])
            totals[slot, 0], totals[slot, 1], totals[slot, 2] = tx, ty, tz
    return counts, totals


def nearest_from(ranges, positions, k):
    size = np.float32(1.1 * np.median(ranges))

    def run():
        return _nearest(positions, k, size, ranges)

    return run, run


def gather(positions, headings, radius, close):
    def run():
        return _gather(positions, headings, np.float32(radius), np.float32(close))[0]

    return run, run
