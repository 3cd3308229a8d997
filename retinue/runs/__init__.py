"""The stored state of runs and their calls: the models, and the code that locks, reads and writes them."""
