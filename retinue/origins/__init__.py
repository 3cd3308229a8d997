"""Works out where each argument of a call came from, and whether that place is trusted."""
