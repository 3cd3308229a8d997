"""Taking the record out, and taking it away: evidence, exports, erasure and retention."""
