"""Endpoints, prices, and the one metered call."""
