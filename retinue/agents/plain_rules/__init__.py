"""Rules that are picked from lists and read as sentences. Each is saved as ordinary policies and caps."""
