"""The gate: given a call and the rules, may the call be sent, and who must agree first?

The gate is pure. It reads no database and keeps no state. Start at `evaluation.py`.
"""
