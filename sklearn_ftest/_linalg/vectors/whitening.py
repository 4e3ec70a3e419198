"""Several targets, reduced to orthonormal ones that span the same space."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array


class Whitened(NamedTuple):
    """``given targets = loadings @ targets``, and the rounding error in each of ``targets``.

    ``dropped`` lists the given targets that are constant, or add nothing to those before them.
    ``log_determinant`` is that of the others' Gram matrix.
    """

    targets: Array
    noise: Array
    loadings: Array
    dropped: tuple[int, ...]
    log_determinant: float


def whiten_targets(targets: Array, noise: Array) -> Whitened:
    """Orthonormalise the targets in order. If only one counts, or none, it stays as it is."""
    axes, loadings = np.zeros(targets.shape), np.zeros((len(targets),) * 2)
    # The inverse of the kept targets' R factor grows by a column with each.
    inverse = np.zeros_like(loadings)
    kept: list[int] = []
    for j, target in enumerate(targets):
        rank, residual = len(kept), target
        for _ in range(2):  # The second projection removes the rounding error of the first.
            coordinates = axes[:rank].dot(residual)
            residual = residual - coordinates.dot(axes[:rank])
            loadings[j, :rank] += coordinates
        slopes = inverse[:rank, :rank] @ loadings[j, :rank]
        length = float(np.linalg.norm(residual))
        if length > noise[j] + np.abs(slopes).dot(noise[kept]):
            axes[rank], loadings[j, rank] = residual / length, length
            inverse[: rank + 1, rank] = np.append(-slopes, 1.0) / length
            kept.append(j)
    rank, dropped = len(kept), tuple(j for j in range(len(targets)) if j not in kept)
    r_factor = loadings[kept, :rank].T
    log_determinant = 2 * float(np.log(r_factor.diagonal()).sum())
    if rank > 1:
        carried = noise[kept] @ np.abs(inverse[:rank, :rank])
        return Whitened(axes[:rank], carried, loadings[:, :rank], dropped, log_determinant)
    only, length = (kept, r_factor[0, 0]) if kept else ([0], 1.0)
    return Whitened(targets[only], noise[only], loadings[:, :1] / length, dropped, log_determinant)
