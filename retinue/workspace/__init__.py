"""Files and memory, which people and agents share, and the search over both."""
