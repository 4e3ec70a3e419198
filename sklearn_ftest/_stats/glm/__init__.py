"""Generalised linear models, as least squares that is reweighted until it settles."""
