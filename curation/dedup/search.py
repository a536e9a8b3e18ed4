"""Finding near vectors, in memory that grows only with their number."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from benchwright.embedding import Vectors, normalise

Rows = NDArray[np.int64]
Flags = NDArray[np.bool_]

# Up to this many comparisons, an index would save less than it costs to build.
_EXACT_UP_TO = 40_000_000
_BLOCK_CELLS = 2**22
_SAMPLE_PER_CELL = 25
_ROUNDS = 4


def neighbours(
    vectors: Vectors, seekers: Rows, among: Rows, *, most: int, floor: float, probes: int | None
) -> tuple[Rows, Rows]:
    """For each seeker, its `most` nearest other rows with a cosine of at least `floor`.

    With no `probes`, the search is exact at any size.
    """
    groups: Iterable[tuple[Rows, Rows]] = [(seekers, among)]
    if probes and len(seekers) * len(among) > _EXACT_UP_TO:
        groups = _cells(vectors, seekers, among, probes)
    found = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))]
    for visitors, members in groups:
        stored = vectors[members].T
        for block in _blocks(visitors, len(members)):
            scores = vectors[block] @ stored
            # One more, as a row finds itself.
            rows, columns = _best(scores, most + 1, floor)
            found.append((block[rows], members[columns], scores[rows, columns]))
    one, other, scores = (np.concatenate(parts) for parts in zip(*found, strict=True))
    order = np.lexsort((other, -scores, one))
    order = order[one[order] != other[order]]
    one = one[order]
    other = other[order]
    nearest = np.arange(len(one)) - np.searchsorted(one, one) < most
    return one[nearest], other[nearest]


def _best(scores: Vectors, most: int, floor: float) -> tuple[Rows, Rows]:
    near = scores >= floor
    # Few rows have more than that, and sorting costs more than the product itself.
    crowded = np.flatnonzero(near.view(np.uint8).sum(axis=1, dtype=np.int32) > most)
    if len(crowded):
        near[crowded] = False
        near[crowded[:, None], np.argpartition(scores[crowded], -most)[:, -most:]] = True
    rows, columns = np.divmod(np.flatnonzero(near), scores.shape[1])
    return rows, columns


def _cells(
    vectors: Vectors, seekers: Rows, among: Rows, probes: int
) -> Iterator[tuple[Rows, Rows]]:
    """An inverted file: each seeker visits the cells whose centres are nearest to it.

    A cell meets all its visitors in one matrix product, which is several times as fast as faiss's
    scan for each seeker.
    """
    centres = _centres(vectors, among)
    probes = min(probes, len(centres))
    everyone = np.union1d(seekers, among)
    visits = np.empty((len(vectors), probes), np.int64)
    for block in _blocks(everyone, len(centres)):
        scores = vectors[block] @ centres.T
        # For so few, this is faster than a partial sort.
        for turn in range(probes):
            visits[block, turn] = nearest = scores.argmax(axis=1)
            scores[np.arange(len(block)), nearest] = -2
    visitors = _grouped(np.repeat(seekers, probes), visits[seekers].ravel(), len(centres))
    return zip(visitors, _grouped(among, visits[among, 0], len(centres)), strict=True)


def _centres(vectors: Vectors, rows: Rows) -> Vectors:
    """A few rounds of k-means on a seeded sample. More rounds find no more neighbours."""
    count = int(2 * len(rows) ** 0.5)
    sample = vectors[np.random.default_rng(0).permutation(rows)[: count * _SAMPLE_PER_CELL]]
    centres: Vectors = sample[:count]
    for _round in range(_ROUNDS):
        homes = (sample @ centres.T).argmax(axis=1)
        members = sparse.csr_array(
            (np.ones(len(sample), np.float32), (homes, np.arange(len(sample)))),
            (len(centres), len(sample)),
        )
        centres = normalise(members @ sample)
    return centres


def _grouped(rows: Rows, cells: Rows, count: int) -> list[Rows]:
    ends = np.cumsum(np.bincount(cells, minlength=count))
    return np.split(rows[np.argsort(cells, kind="stable")], ends[:-1])


def _blocks(rows: Rows, width: int) -> Iterator[Rows]:
    size = max(1, _BLOCK_CELLS // max(1, width))
    return (rows[start : start + size] for start in range(0, len(rows), size))
