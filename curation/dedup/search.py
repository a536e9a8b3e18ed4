"""Nearest-neighbour search, in memory that grows linearly with the number of vectors."""

from collections.abc import Iterable, Iterator
from typing import Protocol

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
_KMEANS_ITERATIONS = 4


class VectorRows(Protocol):
    """A matrix, or something that makes its rows as they are asked for."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Rows, /) -> Vectors: ...


def neighbours(
    vectors: VectorRows,
    query_rows: Rows,
    among: Rows,
    *,
    most: int,
    floor: float,
    probes: int | None,
) -> tuple[Rows, Rows]:
    """For each query row, its `most` nearest rows of `among` with a cosine of at least `floor`.

    The two arrays that are returned are the pairs' two sides. With no `probes`, the search is
    exact at any size.
    """
    groups: Iterable[tuple[Rows, Rows]] = [(query_rows, among)]
    if probes and len(query_rows) * len(among) > _EXACT_UP_TO:
        groups = _cells(vectors, query_rows, among, probes)
    found = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))]
    for searching, members in groups:
        stored = vectors[members].T
        for block in _blocks(searching, len(members)):
            scores = vectors[block] @ stored
            # One more, as a row finds itself.
            rows, columns = _best(scores, most + 1, floor)
            found.append((block[rows], members[columns], scores[rows, columns]))
    one, other, scores = (np.concatenate(parts) for parts in zip(*found, strict=True))
    order = np.lexsort((other, -scores, one))
    order = order[one[order] != other[order]]
    one = one[order]
    other = other[order]
    rank = np.arange(len(one)) - np.searchsorted(one, one)
    nearest = rank < most
    return one[nearest], other[nearest]


def row_cosines(one: Vectors, other: Vectors) -> Vectors:
    """The cosine of each row with the same row of the other. Both are normalised."""
    cosines: Vectors = np.einsum("ij,ij->i", one, other)
    return cosines


def _best(scores: Vectors, most: int, floor: float) -> tuple[Rows, Rows]:
    near = scores >= floor
    # Only rows with more than `most` near columns are sorted: sorting costs more than the product.
    crowded = np.flatnonzero(near.view(np.uint8).sum(axis=1, dtype=np.int32) > most)
    if len(crowded):
        near[crowded] = False
        near[crowded[:, None], np.argpartition(scores[crowded], -most)[:, -most:]] = True
    rows, columns = np.divmod(np.flatnonzero(near), scores.shape[1])
    return rows, columns


def _cells(
    vectors: VectorRows, query_rows: Rows, among: Rows, probes: int
) -> Iterator[tuple[Rows, Rows]]:
    """An inverted file index. Yields each cell's query rows and its members.

    A query row searches the cells whose centres are nearest to it. All of a cell's query rows are
    compared in one matrix product, which is several times as fast as faiss's scan for each row.
    """
    centres = _centres(vectors, among)
    probes = min(probes, len(centres))
    all_rows = np.union1d(query_rows, among)
    probed = np.empty((len(vectors), probes), np.int64)
    for block in _blocks(all_rows, len(centres)):
        scores = vectors[block] @ centres.T
        # For so few, this is faster than a partial sort.
        for probe in range(probes):
            nearest = scores.argmax(axis=1)
            probed[block, probe] = nearest
            # Below any cosine, so that the next probe finds another cell.
            scores[np.arange(len(block)), nearest] = -2
    searching = _grouped(np.repeat(query_rows, probes), probed[query_rows].ravel(), len(centres))
    return zip(searching, _grouped(among, probed[among, 0], len(centres)), strict=True)


def _centres(vectors: VectorRows, rows: Rows) -> Vectors:
    """A few rounds of k-means on a seeded sample. More rounds find no more neighbours."""
    count = int(2 * len(rows) ** 0.5)
    sample = vectors[np.random.default_rng(0).permutation(rows)[: count * _SAMPLE_PER_CELL]]
    centres: Vectors = sample[:count]
    for _iteration in range(_KMEANS_ITERATIONS):
        blocks = _blocks(np.arange(len(sample)), count)
        assigned = np.concatenate([(sample[each] @ centres.T).argmax(axis=1) for each in blocks])
        members = sparse.csr_array(
            (np.ones(len(sample), np.float32), (assigned, np.arange(len(sample)))),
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
