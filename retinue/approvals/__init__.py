"""The queue of calls that wait for a person, and its decisions."""
