"""Talks to model providers. Other packages see only `ModelRequest`, `Reply` and `ModelError`."""
