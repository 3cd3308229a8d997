"""Talking to a model provider: its models and prices, and one streamed exchange."""
