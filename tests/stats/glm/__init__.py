"""Logistic fits."""
