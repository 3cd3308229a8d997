"""The conventions that every route follows."""
