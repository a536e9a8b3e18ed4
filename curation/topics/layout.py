"""Placing topics on a map: alike ones near each other, and none on top of another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from benchwright.embedding import Vectors

WIDTH = 1000
HEIGHT = 560
# More would not be readable on the map.
MAX_TOPICS = 60

# The share of the map that the circles cover.
_COVERED = 0.5
_MAX_RADIUS = 110
_GAP = 4


def radii(sizes: Sequence[int]) -> list[float]:
    """Half of the area goes by size and half is shared alike, so that each has room for a name."""
    shares = (np.array(sizes) / max(1, sum(sizes)) + 1 / max(1, len(sizes))) / 2
    found = np.minimum(_MAX_RADIUS, np.sqrt(_COVERED * WIDTH * HEIGHT * shares / np.pi))
    return [round(float(radius), 1) for radius in found]


def place(centres: Vectors, sizes: Sequence[int]) -> list[tuple[float, float]]:
    """Each topic's x and y, from 0 to 1."""
    radius = np.array(radii(sizes))[:, None]
    frame = np.array([WIDTH, HEIGHT])
    points = _flatten(centres)
    span = np.ptp(points, axis=0)
    shares = np.where(span > 0, (points - points.min(axis=0)) / np.maximum(span, 1e-9), 0.5)
    # Random jitter, as two circles at one point would have no direction to move apart in.
    points = frame * (0.15 + 0.7 * shares) + np.random.default_rng(0).normal(size=points.shape)
    for _round in range(500):
        apart = points[:, None] - points[None]
        distance = np.maximum(np.linalg.norm(apart, axis=2), 1e-6)
        overlap = np.maximum(0, radius + radius.T + _GAP - distance)
        points += 0.4 * (apart * (overlap / distance)[..., None]).sum(axis=1)
        points = np.clip(points, radius + _GAP, frame - radius - _GAP)
    return [(x, y) for x, y in (points / frame).round(4).tolist()]


def _flatten(centres: Vectors) -> NDArray[np.float64]:
    if len(centres) < 5:
        left, lengths, _right = np.linalg.svd(centres - centres.mean(axis=0), full_matrices=False)
        return np.pad(left * lengths, [(0, 0), (0, 2)])[:, :2].astype(float)
    from sklearn.manifold import TSNE

    flat = TSNE(perplexity=min(8, len(centres) / 3), method="exact", random_state=0)
    return np.asarray(flat.fit_transform(centres), float)
