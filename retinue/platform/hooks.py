from retinue.core.hooks import Hook

# The id of the live agent with this id or name; otherwise a 400 on the field that is named second.
find_agent_id: Hook[[str, str], str] = Hook()
