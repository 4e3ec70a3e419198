import matplotlib
import pytest

from sklearn_ftest._linalg.from_rows import row_vectors
from sklearn_ftest._model.selection import candidates

matplotlib.use("Agg")


@pytest.fixture
def go_wide(monkeypatch):
    """Provide a switch that sends even narrow tables down the path for wide ones."""

    def switch():
        monkeypatch.setattr(candidates, "wants_moments", lambda _, __, way, *___: way == "backward")
        monkeypatch.setattr(row_vectors, "_CACHED_CELLS", 0)

    return switch


@pytest.fixture
def large_tables(monkeypatch):
    """Treat every table as too large for a likelihood model to copy."""
    monkeypatch.setattr("sklearn_ftest._model.glm.refits._FEW_CELLS", 0)
