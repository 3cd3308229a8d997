"""What the examples share: where Retinue is, and a script that plays the model, so that no model key is needed."""

import os
import re
from typing import Any

MCP_URL = os.environ.get("RETINUE_URL", "http://127.0.0.1:8000") + "/mcp"
AGENT_KEY = os.environ["AGENT_KEY"]
REQUEST = "Please refund 100 cents on order B-42."
REFUND = "issue_refund", {"order": "B-42", "cents": 100, "retinue_rationale": "The apron came late."}


def choose_call(results: list[str]) -> tuple[str, dict[str, Any]] | None:
    """Ask for the refund, impatiently ask again, and then wait. None means that the refund has its answer."""
    if not results:
        return REFUND
    if "retinue_wait" not in results[-1]:
        return None
    call_id = re.findall(r"call_[0-9a-f]{32}", results[-1])[0]
    print(f"{call_id} is waiting.", flush=True)
    return REFUND if len(results) == 1 else ("retinue_wait", {"id": call_id})
