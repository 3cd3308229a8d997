"""The call pipeline: it takes a tool call through the gate, approval and sending, and records each step.

The pipeline knows nothing about models, and never changes a run's status. Start at `pipeline.py`. Unless a function
says otherwise, its caller must hold the run's lock.
"""
