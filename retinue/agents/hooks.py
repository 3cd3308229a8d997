"""Hooks through which this package calls the higher packages for runs, approvals and evals."""

from retinue.agents.models import Agent, AgentVersion, Cap, Policy
from retinue.core.actors import Actor
from retinue.core.hooks import Hook

# Raises Conflict unless this version has passed the agent's `required_eval_set`.
check_evaluated: Hook[[Agent, AgentVersion], None] = Hook()
# Counts the calls that are already in the window of a cap that is new or has changed.
recount_cap: Hook[[Cap], None] = Hook()
# Says, for each of the live version's latest N runs, whether the run succeeded.
list_latest_successes: Hook[[Agent, int], list[bool]] = Hook()
# After a policy or cap changes or is deleted, sends its pending approvals to the reviewers that now apply.
reassign_approvals: Hook[[Policy | Cap, Actor], None] = Hook()
# Says what is wrong with the keys and kinds that an expression expects in `origins`, if anything is.
find_origins_mistake: Hook[[str], str | None] = Hook()
