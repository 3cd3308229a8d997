"""The engine leases runs to workers, drives them one transaction at a time, and alone changes a run's status.

What a run does next is up to its driver. Start at `runner.py`.
"""
