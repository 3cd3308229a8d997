"""Lists every type of audit event. The tests fail if any other type is recorded."""

_CONFIGURED = "created updated deleted"
_PAUSABLE = "paused resumed"
_SENT = "requested started postponed answered_late succeeded failed cancelled"

_VERBS = {
    "run": "created started continued recovered reminded resumed erased forked joined "
    "waiting_for_approval waiting_for_input paused needs_human completed failed cancelled",
    "model": "replied failed discarded lost",
    "segment": "started",
    "plan": "updated",
    "stage": "entered",
    "message": "received delivered",
    "question": "expired asked_of_script",
    "phase": "entered",
    "contract": "settled",
    "evaluation": "completed overruled",
    "rubric": _CONFIGURED,
    "eval_set": _CONFIGURED,
    "eval_case": _CONFIGURED,
    "eval_run": "created completed cancelled",
    "rollout": "created updated promoted rolled_back",
    "tool_call": f"{_SENT} edited conflicted handled undone redacted decided_by_script "
    "denied rejected expired superseded proposed outcome_unknown",
    "preview": _SENT,
    "reconcile": _SENT,
    "approval": "requested voted claimed released escalated reassigned approved rejected expired cancelled superseded",
    "tenant": f"created updated exported held released {_PAUSABLE}",
    "member": f"{_CONFIGURED} invited joined password_set totp_enabled totp_removed",
    "session": "started ended refused",
    "identity_provider": _CONFIGURED,
    "authenticator": "reencrypted",
    "api_key": _CONFIGURED,
    "credential": f"{_CONFIGURED} replaced reencrypted",
    "model_provider": f"{_CONFIGURED} tested",
    "tool": f"{_CONFIGURED} {_PAUSABLE} withdrawn rested recovered accepted tried",
    "tool_source": f"{_CONFIGURED} synced",
    "agent": f"{_CONFIGURED} {_PAUSABLE} rolled_back drafted promoted",
    "grant": _CONFIGURED,
    "policy": _CONFIGURED,
    "cap": _CONFIGURED,
    "workspace": _CONFIGURED,
    "workspace_grant": _CONFIGURED,
    "file": "written deleted erased",
    "memory": _CONFIGURED,
    "prompt": _CONFIGURED,
    "schedule": f"{_CONFIGURED} fired skipped failed",
    "stream_token": "issued",
    "webhook": f"{_CONFIGURED} replaced reencrypted",
    "delivery": "repeated",
    "legal_hold": "placed lifted",
    "audit_key": "reencrypted",
}

EVENT_TYPES = frozenset(f"{thing}.{verb}" for thing, verbs in _VERBS.items() for verb in verbs.split())
