"""Likelihood models: their fit through passes over the rows, and their record."""
