def share_of(slots: int) -> int:
    """The most of a worker's threads, or of its sandboxes, that one tenant may hold."""
    return max(1, slots * 4 // 5)
