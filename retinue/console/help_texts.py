"""Puts the API's descriptions and errors, which are written for programmers, into words that fit a form."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache

from retinue.console.client import get_operations

_METHOD = "(?:GET|POST|PUT|PATCH|DELETE)"
_QUOTED = re.compile(r'(`[^`]*`|"[^"]*"|“[^”]*”)')
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])")
_ONLY_FOR_PROGRAMS = re.compile(r"^(?:Returns \d{3}|In a PATCH|The API never|A request can also)|\bis a 4\d\d\b")
# After these words, "call" is the noun that the console calls "action".
_BEFORE_NOUN = (
    "[Tt]he|[Ee]ach|[Ee]very|[Tt]his|[Nn]o|[Ii]ts|one|open|matching|whose|only|on|other|own|original|successful|"
    "edited|cleared|collapses|count|run's"
)
_WORDS = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"\bThe ids? or names? of (\w)", lambda found: found[1].upper()),
        (r",? by id or name", ""),
        (r"\ba PATCH\b", "an edit"),
        (r"(?: with|, use) PATCH\b", " with Edit"),
        (r"\bSet (this|the others) to null\b", r"Leave \1 empty"),
        (r"\bNull\b", "An empty field"),
        (r"\b(If|With) null\b", "If empty"),
        (r"\b(is|missing,) null(?: or empty)?\b", r"\1 empty"),
        (r"\b(and|;) null\b", r"\1 an empty field"),
        (r"; null\b", "; an empty field"),
        (r"\b(If|While|default is) true\b", r"\1 Yes"),
        (r"\b(If|While|default is) false\b", r"\1 No"),
        (r"\bTrue (if|keeps|uses)\b", r"Yes \1"),
        (r"\bCEL (?:expression|condition)", "formula"),
        (r"\bnot valid CEL\b", "not a valid formula"),
        (r"\bThe gate for\b", "What happens to"),
        (r"\bthe default gate\b", "what happens by default"),
        (r"\b(?:whatever )the gate then decides\b", "whatever the rules then decide"),
        (r"\bthe gate\b", "the outcome"),
        (r"\b(a|same|repeated|last|the agent's|The agent's) write(s?)\b", r"\1 change\2"),
        (r"\b([Aa]) (?:tool )?call\b", r"\1n action"),
        (rf"\b({_BEFORE_NOUN}) call(s?)\b", r"\1 action\2"),
        (r"^Calls\b", "Actions"),
    ]
]
_OWN_TENANT = re.compile(r"\b(?:the|this) tenant\b"), "your organisation"

# The operator's pages keep the word "tenant", which other pages replace with "your organisation".
is_for_operator = ContextVar("is_for_operator", default=False)


def rephrase(text: str, name_field: Callable[[str], str | None]) -> str:
    """Return the text with no route, and with plain words. `name_field` gives the label for a field's name."""
    text = text.replace("`review`", "review").replace("`confirm`", "quick check")
    sentences = _SENTENCE_END.split(_remove_routes(text))
    kept = [one for one in sentences if not _compile_route().search(one) and not _ONLY_FOR_PROGRAMS.search(one)]
    pieces = _QUOTED.split(" ".join(kept) if kept else _compile_route().sub("the API", " ".join(sentences)))
    for index, piece in enumerate(pieces):
        if index % 2:  # What is quoted may be the user's own words.
            label = name_field(piece.strip("`")) if piece.startswith("`") else None
            pieces[index] = f"“{label}”" if label else piece
        else:
            for pattern, plain in _WORDS if is_for_operator.get() else [*_WORDS, _OWN_TENANT]:
                pieces[index] = pattern.sub(plain, pieces[index])  # type: ignore[call-overload]
    return "".join(pieces)


def _remove_routes(text: str) -> str:
    """Remove the phrases that name a route, where the rest of the sentence can stand without them."""
    route = _compile_route().pattern
    text = re.sub(rf" with `retinue [^`]*` or {route}", " under Eval sets", text)
    return re.sub(rf"(?:,? (?:with|in|at|as for)|:) {route}", "", text)


@cache
def _compile_route() -> re.Pattern[str]:
    """Match Retinue's own routes, and no URL or path of a tenant's API."""
    starts = "|".join(sorted({re.escape(one.path.split("/")[2]) for one in get_operations().values()}))
    path = rf"/(?:{starts})\b(?:[^\s`]*[^\s`.,:;])?"
    return re.compile(rf"`?(?<![\w/.:\]])(?:{_METHOD} (?:/v1)?|/v1){path}`?")


_FORMULA = "Most people can leave this empty."
_DESTINATION = {
    "": "Where Retinue sends each action.",
    ".method": "Your system's documentation names it. GET usually reads, and POST usually changes something.",
    ".url": "The address to call. To put an argument in it, write the name in braces, such as `{order}`.",
    ".auth": "How Retinue proves to your system who it is. Leave this empty if no secret is needed.",
    ".auth.credential": "The stored secret. Unless you name a header, it is sent as a bearer token.",
    ".auth.oauth_app": "In place of a stored secret, act in the account of the run's user, who is asked to connect it.",
    ".auth.header": "Only if your system wants the secret in a header of its own, such as `X-API-Key`.",
    ".auth.prefix": "Text to put before the secret, with any space after it, such as `Token `.",
    ".headers": "Sent with every request. Never put a secret here.",
    ".idempotency_key": "Where your system expects the reference that lets it recognise a request sent twice.",
}
_CONTEXT = (
    "Facts about the case that rules can use, such as the name `customer` with the value `C-1042`. The agent cannot "
    "see or change them."
)
_REVIEWERS = {
    "reviewers": "Who must approve. Leave this empty if any one reviewer may.",
    "reviewers.group": "A group that you gave members, such as `finance`. Empty means any reviewer.",
    "reviewers.escalate_to": "A second group that is told, and may also approve, if nobody has decided in time.",
}
_GATES = (
    "One person can give a quick check, even whoever started the run. A review needs a reviewer who did not start it."
)
# These take the place of the API's descriptions. A key is a resource and the path of a field.
HELP = {
    **{f"tools.http{path}": text for path, text in _DESTINATION.items()},
    **{f"{resource}.{path}": text for resource in ("policies", "caps") for path, text in _REVIEWERS.items()},
    "tools.name": "Letters, digits and underscores, such as `issue_refund`. The agent sees this name.",
    "tools.arguments": "What the agent fills in each time, such as an order number and an amount.",
    "tools.arguments.type": "",
    "tools.arguments.currency": "A code such as USD.",
    "tools.arguments.currency_argument": "Only if it varies: the argument that holds the code.",
    "tools.arguments.minor_units": "Check this in your system: a mistake here is a factor of 100.",
    "tools.arguments.required": "",
    "tools.arguments.description": "",
    "tools.example": "Instead of typing rows, paste a sample request from your system's documentation. Its fields "
    "become arguments when you save. You can then edit them, for example to mark one as money.",
    "tools.input_schema": "For experts. Change either this or the rows above, and not both at once.",
    "tools.risk": "How much harm a mistake could do. Until you add a rule, every use of a high-risk tool needs a "
    "review. A low-risk tool runs by itself if it only reads, or if what it does can be undone. Empty means high.",
    "tools.side_effects": "Leave this empty, and the tool counts as making risky changes that cannot be undone.",
    "tools.side_effects.access": "",
    "tools.side_effects.reversible": "",
    "tools.side_effects.idempotent": "Yes only if your system recognises a request that it gets twice, and acts once.",
    "tools.destinations": "Such as `channel`, or `payee.id` for a field inside an argument. Email addresses, URLs, "
    "phone numbers and bank accounts count without being listed. If such a value comes from a stranger's text or "
    "from nowhere, the action waits for a person.",
    "tools.untrusted_output": "Yes for a tool that reads an inbox, a web page or a public form. An address in its "
    "results is then never trusted, even if it fills a whole field.",
    "tools.preview": "Another tool that looks up facts before each action, for rules and reviewers.",
    "tools.http.arguments": "For experts: where each argument goes, if not in the body. For example, "
    '`{"ids": {"in": "query", "style": "comma"}}`.',
    "tools.preview.arguments": "For each argument of that tool, a formula such as `args.order`.",
    "tools.reconcile.arguments": "For each argument of that tool, a formula such as `args.order`.",
    "tools.undo": "The tool that undoes what this tool did.",
    "tools.undo.arguments": "For each argument of that tool, a formula such as `args.order` or `result.id`.",
    "tools.mcp": "For a tool on an MCP server. Fill in only one of HTTP, MCP and Client.",
    "tools.mcp.headers": _DESTINATION[".headers"],
    "tool_sources.mcp.headers": _DESTINATION[".headers"],
    "tool_sources.openapi.headers": _DESTINATION[".headers"],
    "agents.pinned_tools": "A tool's name, with the number of the version that runs should keep using.",
    "grants.bind": "Arguments that the agent cannot choose, such as the name `customer` with the value "
    "`context.customer`. If the run's context has no such value, the action is not allowed.",
    "runs.on_behalf_of": "The member whom the run works for. That member cannot review its actions.",
    "tools.client": "For a tool that your own program fetches work for, so that it needs no address.",
    "agents.instructions": "What the agent should do, and how, in your own words.",
    "agents.model": "`fast`, `balanced` or `strong`, or a model's own name. Empty means balanced.",
    "agents.tools": "The only tools that the agent can use.",
    "agents.builtins": "Abilities that need no tool of yours.",
    "agents.autonomy": "Empty means that it follows the rules.",
    "agents.context": _CONTEXT,
    "agents.arguments": "The action to try, as the agent would fill it in.",
    "agents.origins": "An argument's name, with the place to assume, such as free text in a tool's result. Any other "
    "argument counts as given by whoever started the run.",
    "grants.any_destination": "Normally an action waits for a person if its address or account came from a stranger's "
    "text or from nowhere. Yes turns that check off, so text that the agent reads can decide where this tool sends "
    "data or money.",
    "grants.tool": "",
    "grants.source": "Instead of one tool, grant the accepted tools of an import.",
    "grants.when": f"The agent may use the tool only when this is true. {_FORMULA}",
    "runs.agent": "",
    "runs.input": "What you want the agent to do, or what the customer wrote.",
    "runs.context": _CONTEXT,
    "runs.interrupt": "Yes withdraws every action that has not been sent yet, even an approved one.",
    "schedules.context": _CONTEXT,
    "members.roles": "An admin sets things up. A reviewer decides what waits. An integrator starts runs and answers "
    "them. An auditor reads the record. No role includes another. The other two are for programs: a relay passes on "
    "people's decisions, and a tool runner runs your own tools.",
    "members.groups": "Such as `finance`. A rule can ask for reviewers from a group.",
    "members.kind": "A person signs in here. A service is a program with an API key.",
    "members.mail_invite": "Otherwise you get a link to send them yourself.",
    "api_keys.roles": "Limits the key to these roles. An admin sets things up, a reviewer decides what waits, an "
    "integrator starts runs, and an auditor reads the record.",
    "credentials.value": "The secret itself, such as an API key.",
    "credentials.origins": "The only sites that the secret may go to, such as `https://shop.example`. If empty, the "
    "first tool or provider that uses it decides. To change them, give the secret again.",
    "policies.gate": f"{_GATES} “Runs by itself” also needs “Replaces the default”.",
    "policies.tool": "Empty means every tool.",
    "policies.agent": "Empty means every agent.",
    "policies.when": "Such as `args.cents > 50000`. Empty means always. If the formula fails, the policy still "
    "restricts, and never loosens.",
    "policies.loosens": "Yes lets this policy ask for less than the tool's default. Other policies still apply.",
    "caps.gate": f"What happens to an action that would take the total too high. {_GATES}",
    "tenants.template": "",
    "tenants.model_providers": "Your own model providers that this tenant may use.",
    "tenants.credentials": "The secrets that the template's tools need, each under the name that the template uses.",
    "operator_model_providers.kind": "Empty means Anthropic. “OpenAI or compatible” also fits servers such as vLLM.",
    "model_providers.base_url": "Leave this empty to use the maker's own address.",
    "model_providers.kind": "Empty means Anthropic. “OpenAI or compatible” also fits servers such as vLLM and Ollama.",
    "model_providers.workspace_id": "For Anthropic, if the key spans several workspaces.",
    "model_providers.region": "For Amazon Bedrock, an AWS region. For Google Vertex AI, a Google Cloud region, `us`, "
    "`eu` or `global`.",
    "model_providers.project": "For Google Vertex AI, the Google Cloud project.",
    "agents.thinking": "Whether the model thinks before it replies. “Extended” lets an older Claude model spend half "
    "of its longest reply on thinking.",
    "agents.on_failure": "Empty means that it is handed to a person, who can resume it.",
    "agents.context_management.mode": "A summary, which is the default, comes with the latest exchanges. Notes hold "
    "only the agent's goal, what is done, facts and next steps.",
    "agents.evaluator.when": "A sprint is one part of the planner's plan.",
    "tenant.slug": "People type this as their organisation when they sign in.",
    "agents.completion": "Empty means that the agent must say it has finished. For a chat, choose the plain reply.",
    "tools.arguments.preview_fields": "If the tool has a preview: its fields that are counted like this argument, such "
    "as `paid_cents`. Reviewers then see them as money.",
    "webhooks.format": "“Signed events” tells your own system what happens. “Slack” posts a notice in a channel when "
    "something waits for a person. “Slack, with buttons” posts through your Slack app, so that reviewers can approve "
    "and reject there.",
    "webhooks.url": "Where to post. For “Slack”, give the incoming webhook's address, which is stored encrypted. "
    "For “Slack, with buttons”, leave this empty.",
    "webhooks.events": "`approval.*` means every event about approvals, and `*` means all events.",
    "webhooks.groups": "Post only what waits for these groups of reviewers, such as `finance`. Empty means everything.",
    "webhooks.channel": "The channel to post in, such as `#refunds`. Everyone there sees the requests.",
    "webhooks.bot_token": "Your Slack app's Bot User OAuth Token, which starts with `xoxb-`.",
    "webhooks.signing_secret": "The Signing Secret, from your Slack app's Basic Information.",
}
