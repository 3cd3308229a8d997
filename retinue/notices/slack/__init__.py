"""Lets reviewers approve and reject in Slack."""
