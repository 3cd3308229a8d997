"""The screen on which a rule is written."""

edit = print
