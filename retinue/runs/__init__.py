"""The agent loop, its transcript and the ledger of tool calls."""
