"""Exporting and deleting what Retinue has recorded: evidence, exports, erasure and retention."""
