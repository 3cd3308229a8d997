"""The settings reference, from the declarations in `retinue.server.variables`."""

from docgen.markup import format_table, join_blocks
from retinue.server.startup import MIN_KEY_LENGTH
from retinue.server.variables import GROUPS, Variable

_INTRODUCTION = f"""
# Settings

Retinue reads its settings from environment variables. Give the API, the workers and the sweeper the same values.
`retinue serve` supplies any required setting that is unset. The secret key and the operator key each need at least
{MIN_KEY_LENGTH} characters.
"""


def render() -> str:
    sections = (
        join_blocks(f"## {title}", format_table(["Variable", "Default", "Meaning"], map(_make_row, variables)))
        for title, variables in GROUPS.items()
    )
    return join_blocks(_INTRODUCTION, *sections)


def _make_row(variable: Variable) -> list[str]:
    default = variable.default_in_words or (variable.default and f"`{variable.default}`")
    return [f"`{variable.name}`", default, variable.meaning]
