"""Works out whether a cap's figures are money."""

import re

from retinue.agents.models import Cap
from retinue.agents.plain_rules.arguments import list_arguments
from retinue.core.money import find_money
from retinue.gate.cap_rules import as_number
from retinue.tools.services import find_current_versions

_PLAIN_AMOUNT = re.compile(r"(?s)(?:.* \? )?(?:dyn\()?(?:double\()?args\.([\w.]+)\)*(?: : 0)?")


def find_counted_argument(amount: str) -> str | None:
    """Return the dotted name of the argument that a cap's `amount` adds up as it is, with no arithmetic."""
    return found[1] if (found := _PLAIN_AMOUNT.fullmatch(amount.strip())) else None


def format_max(cap: Cap) -> str | None:
    """Return the cap's limit as money, if all of its tools count that money in one fixed currency and unit."""
    if not (name := find_counted_argument(cap.amount)):
        return None
    schemas = find_current_versions().filter(tool__in=cap.tools).values_list("input_schema", flat=True)
    counted = (list_arguments(schema).get(name) for schema in schemas)
    kinds = {find_money(argument.schema) if argument else None for argument in counted}
    return money.format(as_number(cap.max)) if len(kinds) == 1 and (money := kinds.pop()) else None
