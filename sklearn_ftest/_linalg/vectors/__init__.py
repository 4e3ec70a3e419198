"""Where least squares and the search get their vectors."""

from .base import RFactorVectors, Vectors
from .condensed import condensed

__all__ = ["RFactorVectors", "Vectors", "condensed"]
