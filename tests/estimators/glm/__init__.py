"""Counts and amounts."""
