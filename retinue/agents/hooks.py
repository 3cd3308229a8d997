"""How agents reach the record of their runs, approvals and evals, which live above them."""

from retinue.agents.models import Agent, AgentVersion, Cap, Policy
from retinue.core.actors import Actor
from retinue.core.hooks import Hook

# Raises Conflict unless this version has passed the agent's `required_eval_set`.
check_evaluated: Hook[[Agent, AgentVersion], None] = Hook()
# Counts the calls that are already in the window of a cap that is new or has changed.
recount_cap: Hook[[Cap], None] = Hook()
# For each of so many of the present version's latest runs, whether it succeeded.
latest_successes: Hook[[Agent, int], list[bool]] = Hook()
# This policy or cap has been changed or deleted. Its waiting approvals go to the reviewers that the rules name now.
reassign_approvals: Hook[[Policy | Cap, Actor], None] = Hook()
