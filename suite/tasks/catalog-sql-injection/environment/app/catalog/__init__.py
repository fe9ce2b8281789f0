"""Queries behind the public catalogue and the kiosks."""
