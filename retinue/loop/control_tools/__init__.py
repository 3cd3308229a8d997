"""Answers the tools that act only on the run itself, such as `finish`. They pass no gate."""
