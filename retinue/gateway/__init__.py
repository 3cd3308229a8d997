"""The gateway: lets an agent that runs elsewhere make calls through the gate, and lets other processes run tools."""
