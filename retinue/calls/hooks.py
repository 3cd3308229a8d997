"""Calls from the pipeline to higher packages."""

from retinue.core.actors import Actor
from retinue.core.hooks import Hook
from retinue.runs.models import ToolCall

# Called when a call that needed an approval turns out not to have been carried out.
report_not_done: Hook[[ToolCall, Actor], None] = Hook()
