"""A tool call's way from the model's reply to its result. Whoever calls in here holds the run's lock."""
