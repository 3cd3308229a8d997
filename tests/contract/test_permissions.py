"""Walks every route as each role, as the operator, with no key and as another tenant."""

import re
from functools import partial

from django.urls import URLResolver, get_resolver, path
from rest_framework.response import Response
from rest_framework.views import APIView

from retinue.core.api.views import ApiView
from retinue.core.scope import tenant_scope
from retinue.notices.models import SlackLink
from tests.support.cast import READ, Caller, Company
from tests.support.outside_agents import OutsideAgent, ToolRunner, client_tool

ALL = "admin integrator reviewer auditor"
PUBLIC = ["", "healthz", "readyz", "docs", "v1/openapi.json"]
TESTED_APART = ("console", "connect", "metrics")

ROUTES = {
    "GET /tenants": "operator",
    "POST /tenants": "operator",
    "GET /tenants/{tenant}": "operator",
    "PATCH /tenants/{tenant}": "operator",
    **{f"POST /tenants/{{tenant}}/{action}": "operator" for action in ("release", "invite-admin", "unsuspend")},
    "POST /tenants/{other_tenant}/suspend": "operator",
    "GET /operator/health": "operator",
    **{f"{method} /templates": "operator" for method in ("GET", "POST")},
    **{f"{method} /templates/{{template}}/rollouts": "operator" for method in ("GET", "POST")},
    "GET /templates/{template}/versions": "operator",
    **{
        f"GET /template-rollouts{path}": "operator"
        for path in ("", "/{template_rollout}", "/{template_rollout}/tenants")
    },
    **{f"POST /template-rollouts/{{template_rollout}}/{action}": "operator" for action in ("retry", "take-back")},
    **{f"{method} /templates/{{template}}": "operator" for method in ("GET", "PATCH", "DELETE")},
    **{f"{method} /tenants/{{tenant}}/template": "operator" for method in ("POST", "DELETE")},
    "GET /tenant/template": ALL,
    **{f"POST /tenant/template/{action}": "admin" for action in ("stop", "follow")},
    "GET /operator/usage": "operator",
    **{f"{method} /operator/model-providers": "operator" for method in ("GET", "POST")},
    "POST /operator/model-providers/{operator_provider}/test": "operator",
    **{
        f"{method} /operator/model-providers/{{operator_provider}}": "operator" for method in ("GET", "PATCH", "DELETE")
    },
    "GET /tenant": ALL,
    "PATCH /tenant": "admin",
    "POST /tenant/rotate-secret": "admin",
    "POST /webhooks/{webhook}/rotate-secret": "admin",
    "POST /tenant/sample": "admin",
    "GET /me": f"{ALL} relay tool_runner",
    "PATCH /me": ALL,
    **{f"POST /me/{action}": ALL for action in ("password", "totp", "totp/confirm", "totp/remove")},
    "POST /me/totp/recovery-codes": ALL,
    "POST /members/{member}/reset-totp": "admin",
    "GET /activity": "admin auditor",
    "GET /tool-access": "admin auditor",
    "POST /caps/backtest": "admin auditor",
    "POST /invites/accept": "anyone",
    "GET /members": "admin auditor",
    "POST /members": "admin",
    "GET /members/{member}": "admin auditor",
    "PATCH /members/{member}": "admin",
    "POST /members/{member}/invite": "admin",
    "GET /api-keys": ALL,
    "POST /api-keys": ALL,
    "GET /api-keys/{own_key}": ALL,
    "PATCH /api-keys/{own_key}": ALL,
    **dict.fromkeys(["GET /oauth-apps", "GET /oauth-apps/{oauth_app}"], "admin integrator auditor"),
    **dict.fromkeys(["POST /oauth-apps", "PATCH /oauth-apps/{oauth_app}"], "admin"),
    **dict.fromkeys(["GET /connections", "GET /connections/{connection}"], "admin integrator auditor"),
    **dict.fromkeys(["POST /connections", "POST /connections/confirm"], "admin integrator"),
    "PATCH /connections/{connection}": "admin integrator",
    "GET /credentials": "admin",
    "POST /credentials": "admin",
    "GET /credentials/{credential}": "admin",
    "PATCH /credentials/{credential}": "admin",
    "GET /model-providers": "admin",
    "POST /model-providers": "admin",
    "GET /model-providers/{provider}": "admin",
    "PATCH /model-providers/{provider}": "admin",
    "POST /model-providers/{provider}/test": "admin",
    "GET /tools": "admin auditor",
    "POST /tools": "admin",
    "GET /tools/{tool}": "admin auditor",
    "PATCH /tools/{tool}": "admin",
    "GET /tools/{tool}/versions": "admin auditor",
    "POST /tools/{tool}/accept": "admin",
    "POST /tools/bulk/accept": "admin",
    "POST /tools/{tool}/try": "admin",
    "POST /tool-sources/{source}/sync": "admin",
    **{f"POST /tool-sources/{{source}}/{action}": "admin tool_runner" for action in ("connect", "claim", "result")},
    "POST /agents/{agent}/diff": "admin auditor",
    "GET /agents": "admin auditor integrator",
    "POST /agents": "admin",
    "GET /agents/{agent}": "admin auditor integrator",
    "PATCH /agents/{agent}": "admin",
    "GET /agents/{agent}/versions": "admin auditor",
    "POST /agents/{agent}/rollback": "admin",
    "GET /agents/{agent}/grants": "admin auditor",
    "POST /agents/{agent}/grants": "admin",
    "GET /agents/{agent}/grants/{grant}": "admin auditor",
    "PATCH /agents/{agent}/grants/{grant}": "admin",
    "POST /agents/{agent}/explain": "admin auditor",
    "POST /policies/backtest": "admin auditor",
    "POST /rules/backtest": "admin auditor",
    "GET /rules/choices": "admin auditor",
    **{
        route: roles
        for things, one, readers in [
            ("policies", "policy", "admin auditor"),
            ("caps", "cap", "admin auditor"),
            ("rules", "rule", "admin auditor"),
            ("tool-sources", "source", "admin auditor"),
            ("identity-providers", "identity_provider", "admin auditor"),
            ("webhooks", "webhook", "admin"),
            ("prompts", "prompt", "admin auditor integrator"),
            ("rubrics", "rubric", ALL),
        ]
        for route, roles in {
            f"GET /{things}": readers,
            f"POST /{things}": "admin",
            f"GET /{things}/{{{one}}}": readers,
            f"PATCH /{things}/{{{one}}}": "admin",
            f"DELETE /{things}/{{{one}}}": "admin",
        }.items()
    },
    "GET /member-names": ALL,
    "GET /evaluations": ALL,
    "GET /evaluations/{evaluation}": ALL,
    "POST /evaluations/{evaluation}/overrule": "reviewer",
    "GET /eval-runs": ALL,
    "POST /eval-runs": "admin integrator",
    "GET /eval-runs/{eval_run}": ALL,
    "GET /eval-runs/{eval_run}/trials": ALL,
    "POST /eval-runs/{eval_run}/cancel": "admin integrator",
    **{
        route: roles
        for things, one in [("eval-sets/{eval_set}/cases", "case"), ("eval-sets", "eval_set")]
        for route, roles in {
            f"GET /{things}": "admin auditor integrator",
            f"POST /{things}": "admin",
            f"GET /{things}/{{{one}}}": "admin auditor integrator",
            f"PATCH /{things}/{{{one}}}": "admin",
            f"DELETE /{things}/{{{one}}}": "admin",
        }.items()
    },
    "POST /eval-sets/{eval_set}/import": "admin",
    "POST /eval-sets/{eval_set}/capture": "admin",
    "GET /agents/{agent}/rollouts": "admin auditor",
    "POST /agents/{agent}/rollouts": "admin",
    "GET /agents/{agent}/rollouts/{rollout}": "admin auditor",
    "PATCH /agents/{agent}/rollouts/{rollout}": "admin",
    **{f"POST /agents/{{agent}}/rollouts/{{rollout}}/{ending}": "admin" for ending in ("rollback", "promote")},
    "POST /agents/{agent}/versions": "admin",
    "POST /agents/{agent}/promote": "admin",
    "GET /agents/{agent}/compare": "admin auditor",
    "GET /insights": "admin auditor",
    "GET /manifest": "admin auditor",
    "POST /manifest": "admin",
    "GET /runs/{run}/phases": ALL,
    "GET /schedules": "admin auditor integrator",
    "POST /schedules": "integrator",
    "GET /schedules/{schedule}": "admin auditor integrator",
    "PATCH /schedules/{schedule}": "integrator",
    "DELETE /schedules/{schedule}": "admin integrator",
    "POST /inbound/{trigger}": "callback",
    **dict.fromkeys(["GET /trigger-events", "GET /trigger-events/{trigger_event}"], "admin auditor integrator"),
    "POST /trigger-events/{trigger_event}/retry": "admin integrator",
    **dict.fromkeys(["GET /triggers", "GET /triggers/{trigger}"], "admin auditor integrator"),
    **dict.fromkeys(["POST /triggers", "PATCH /triggers/{trigger}", "DELETE /triggers/{trigger}"], "admin integrator"),
    **{f"GET /batches{part}": ALL for part in ("", "/{batch}", "/{batch}/items", "/{batch}/results")},
    **{f"POST /batches{part}": "integrator" for part in ("", "/import", "/{batch}/resume", "/{batch}/retry")},
    "PATCH /batches/{batch}": "integrator",
    **dict.fromkeys(["POST /batches/{batch}/cancel", "DELETE /batches/{batch}"], "admin integrator"),
    "GET /memories": ALL,
    "POST /memories": "admin integrator",
    "GET /memories/{memory}": ALL,
    "PATCH /memories/{memory}": "admin integrator",
    "DELETE /memories/{memory}": "admin integrator",
    "GET /workspaces": ALL,
    "POST /workspaces": "admin",
    "GET /workspaces/{workspace}": ALL,
    "PATCH /workspaces/{workspace}": "admin",
    **{f"GET /workspaces/{{workspace}}/{part}": ALL for part in ("files", "versions", "search")},
    **{f"POST /workspaces/{{workspace}}/{action}": ALL for action in ("move", "restore")},
    **{f"{method} /workspaces/{{workspace}}/files/{{file}}": ALL for method in ("GET", "PUT", "DELETE")},
    "POST /workspaces/{workspace}/erase": "admin",
    "GET /workspaces/{workspace}/grants": "admin auditor",
    "POST /workspaces/{workspace}/grants": "admin",
    "GET /workspaces/{workspace}/grants/{workspace_grant}": "admin auditor",
    "PATCH /workspaces/{workspace}/grants/{workspace_grant}": "admin",
    "DELETE /workspaces/{workspace}/grants/{workspace_grant}": "admin",
    "DELETE /workspaces/{workspace}": "admin",
    "GET /deliveries": "admin auditor",
    "GET /deliveries/{delivery}": "admin auditor",
    "POST /deliveries/{delivery}/redeliver": "admin",
    "POST /slack/{trigger}": "callback",
    "GET /slack-links": ALL,
    "POST /slack-links/code": "reviewer integrator",
    **dict.fromkeys(["GET /slack-links/{own_link}", "DELETE /slack-links/{own_link}"], ALL),
    "GET /digest": "admin reviewer auditor",
    "GET /runs": ALL,
    "POST /runs": "integrator",
    "GET /runs/{run}": ALL,
    "GET /runs/{run}/events": ALL,
    "GET /runs/{run}/tool-calls": ALL,
    "GET /runs/{run}/transcript": ALL,
    "GET /runs/{run}/messages": ALL,
    "POST /runs/{run}/messages": "integrator reviewer",
    "POST /runs/{run}/fork": "integrator",
    "POST /runs/{run}/stream-token": "integrator",
    "GET /runs/{run}/stream": "token",
    "POST /agents/{agent}/keys": "admin integrator",
    "GET /gateway/tools": "agent_key",
    "POST /gateway/calls": "agent_key",
    "GET /gateway/calls/{gateway_call}": "agent_key",
    **{f"POST /gateway/calls/{{gateway_call}}/{action}": "agent_key" for action in ("claim", "result", "cancel")},
    "POST /tool-calls/claim": "admin tool_runner",
    "POST /tool-calls/{gateway_call}/result": "admin tool_runner",
    "POST /callbacks/{call}": "callback",
    "GET /tool-calls": ALL,
    "GET /tool-calls/{call}": ALL,
    "GET /approvals": f"{ALL} relay",
    "GET /approvals/{approval}": f"{ALL} relay",
    "GET /runs/{run}/conversation": ALL,
    "GET /threads/{thread}": ALL,
    **{f"POST /runs/{{run}}/{action}": "integrator reviewer" for action in ("take-over", "replies", "hand-back")},
    **{f"POST /threads/{{thread}}/{action}": "integrator reviewer" for action in ("take-over", "replies", "hand-back")},
    "POST /threads/{thread}/stream-token": "integrator",
    "GET /threads/{thread}/stream": "token",
    "GET /inbox/assignees": "reviewer integrator admin",
    "POST /inbox/{approval}/claim": "reviewer integrator",
    "POST /inbox/{approval}/assign": "reviewer integrator admin",
    "POST /inbox/{approval}/release": "reviewer integrator admin",
    "GET /inbox": f"{ALL} relay",
    "POST /inbox/{approval}/close": "reviewer integrator admin",
    "POST /runs/{run}/close": "reviewer integrator",
    "POST /approvals/bulk": "reviewer integrator relay",
    "POST /approvals/{approval}/claim": "reviewer integrator relay",
    "POST /approvals/{approval}/release": "reviewer integrator relay admin",
    "POST /approvals/{approval}/withdraw": "reviewer integrator relay",
    "POST /approvals/{approval}/acknowledge": "reviewer integrator relay",
    "POST /approvals/{approval}/approve": "reviewer integrator relay",
    "POST /approvals/{approval}/reject": "reviewer integrator relay",
    "POST /tool-calls/{call}/resolve": "reviewer",
    "POST /runs/{run}/resume": "integrator reviewer",
    "POST /runs/{run}/cancel": "integrator",
    "GET /runs/{run}/undo-plan": ALL,
    "POST /runs/{run}/undo": "integrator",
    "POST /tool-calls/{call}/undo": "integrator",
    **{
        f"POST /{holder}/{switch}": "admin"
        for holder in ("tenant", "agents/{agent}", "tools/{tool}")
        for switch in ("pause", "resume")
    },
    "GET /audit-events": "auditor",
    "GET /audit-events/{event}": "auditor",
    "GET /audit-events/export": "auditor",
    "GET /audit-keys": "admin auditor",
    "GET /audit-seal": "admin auditor",
    "GET /runs/{run}/evidence": "auditor",
    "GET /tool-calls/{call}/evidence": "auditor",
    "GET /runs/{run}/erase-plan": "admin",
    **{f"POST /runs/{{run}}/{action}": "admin" for action in ("erase", "hold", "lift-hold")},
    "GET /tenant/export": "admin",
    "POST /tenant/delete": "admin",
    "GET /usage": "admin auditor",
    "DELETE /agents/{agent}/grants/{grant}": "admin",
    "DELETE /agents/{agent}": "admin",
    "DELETE /tools/{tool}": "admin",
    "DELETE /model-providers/{provider}": "admin",
    "DELETE /connections/{connection}": "admin integrator",
    "DELETE /oauth-apps/{oauth_app}": "admin",
    "DELETE /credentials/{credential}": "admin",
    "DELETE /members/{member}": "admin",
    "DELETE /api-keys/{own_key}": ALL,
    "DELETE /tenants/{tenant}": "operator",
}


def served_routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + re.sub(r"\(\?P<.*?\)", "{}", str(pattern.pattern)).strip("^$")
        if isinstance(pattern, URLResolver):
            yield from served_routes(pattern.url_patterns, route)
        elif route not in PUBLIC and not route.startswith(TESTED_APART):
            methods = getattr(pattern.callback, "actions", ["any"])
            yield from (f"{method.upper()} {route.removeprefix('v1')}" for method in methods if method != "head")


def link_by_hand(company, person):
    """Someone who has lost the reviewer role still has her Slack link, so every role must be able to delete one."""
    key = person.post("/api-keys", name="Slack")["id"]
    with tenant_scope(company.id):
        return SlackLink.objects.create(api_key_id=key, team="T1", user=person.id, user_name="someone").id


def test_the_table_knows_every_route():
    assert set(served_routes(get_resolver().url_patterns)) == {re.sub(r"\{\w+\}", "{}", route) for route in ROUTES}


def test_every_route_as_everyone(acme, globex, operator, api_url, things):
    members = {role: getattr(acme, role) for role in ALL.split()} | {
        "no role": acme.person(),
        "relay": acme.service("relay"),
        "tool_runner": ToolRunner(acme),
    }
    own_keys = {name: acme.founder.list("/api-keys", member=caller.id)[0]["id"] for name, caller in members.items()}
    acme.agent(client_tool(acme, "own", kind=READ), name="outside"), globex.agent()
    members["agent_key"] = OutsideAgent(acme, "outside", by=acme.founder)
    members["agent_key"].calls("own")
    things = things | {"gateway_call": members["tool_runner"].claims("own")[0]["id"]}
    things["thread"] = acme.start(thread="a-thread")["thread"]
    own_links = {role: link_by_hand(acme, members[role]) for role in ALL.split()}
    things["own_link"], things["other_tenant"] = own_links["admin"], Company(operator).id
    outsiders = {"agent_key": OutsideAgent(globex), "tool_runner": ToolRunner(globex)}
    for route, allowed in ROUTES.items():
        method, template = route.split()

        def ask(caller, own_key=own_keys["admin"], method=method, template=template):
            return caller.send(method, template.format(own_key=own_key, **things), {} if method != "GET" else None)

        if allowed == "anyone":
            assert ask(Caller(api_url)).json()["errors"][0]["attr"] == "token"
            continue
        if allowed == "callback":
            assert ask(Caller(api_url)).status_code == ask(acme.founder).status_code == 404
            continue
        assert ask(Caller(api_url)).status_code == ask(Caller(api_url, "rtk_wrong")).status_code == 401, route

        if allowed == "token":
            assert ask(acme.founder).status_code == ask(operator).status_code == 401
            continue

        stranger = outsiders.get(allowed.removeprefix("admin ") if "tool-calls" in route else allowed, globex.founder)
        outsider = ask(stranger)
        if allowed == "operator":
            assert outsider.status_code == 403, route
        elif "{" in template:
            unknown = re.sub(r"_[0-9a-f]{32}", "_" + "0" * 32, outsider.request.url.path.removeprefix("/v1"))
            assert (outsider.status_code, outsider.text) == (404, stranger.send(method, unknown, {}).text), route
        else:
            assert not [thing for thing in things.values() if thing in outsider.text], route

        # Those who are let in go last, since what they do may take the thing away.
        for name, caller in sorted({**members, "operator": operator}.items(), key=lambda item: item[0] in allowed):
            if route.startswith("DELETE /tenants") and name in ALL.split():
                continue  # The route before took their keys.
            if (
                route.startswith(("DELETE /memories", "DELETE /schedules", "DELETE /connections"))
                and name == "integrator"
            ):
                template = re.sub("{(.*)}", r"{other_\1}", template)  # The admin has deleted that one.
                ask = partial(ask, template=template)
            if "{own_link}" in template:
                things["own_link"] = own_links.get(name, own_links["admin"])
            response = ask(caller, own_keys.get(name, own_keys["admin"]))
            turned_away = response.status_code == 403 and response.json()["errors"][0]["detail"].startswith(
                ("This needs", "The operator key", "An agent's key works only")
            )
            assert turned_away == (name not in allowed.split()), (route, name, response.text)
            if (route, name) == ("POST /tool-calls/{gateway_call}/result", "admin"):
                assert response.status_code == 404  # Only the claimant sees the call.
                continue
            assert response.status_code not in (401, 404, 405, 500), (route, name, response.text)


def test_another_tenants_id_in_a_body_is_an_unknown_id(acme, globex, service, things):
    globex.agent()
    globex.workspace("ours")
    tool = {"name": "t", "description": "d", "input_schema": {}}
    cap = {"per": "1", "amount": "1", "max": 1, "window_seconds": 1, "gate": "deny"}
    trigger = {"name": "t", "input": "event", "verify": {"kind": "token", "credential": things["credential"]}}
    bodies = [
        ("/api-keys", {"name": "k", "member": things["member"]}, "member"),
        ("/api-keys", {"name": "k", "agents": [things["agent"]]}, "agents"),
        ("/model-providers", {"name": "p", "credential": things["credential"]}, "credential"),
        (
            "/tools",
            {**tool, "http": {"method": "GET", "url": service.url, "auth": {"credential": things["credential"]}}},
            "http.auth.credential",
        ),
        ("/agents", {"name": "a", "instructions": "i", "tools": [things["tool"]]}, "tools"),
        ("/agents", {"name": "a", "instructions": "i", "provider": things["provider"]}, "provider"),
        ("/agents/support/grants", {"tool": things["tool"]}, "tool"),
        ("/agents/support/grants", {"source": things["source"]}, "source"),
        ("/agents", {"name": "a", "instructions": "i", "oversees": [things["agent"]]}, "oversees"),
        ("/tools/bulk/accept", {"source": things["source"]}, "source"),
        ("/tools/bulk/accept", {"tools": [things["tool"]]}, "tools"),
        (
            "/tool-sources",
            {"name": "s", "mcp": {"url": service.url, "auth": {"credential": things["credential"]}}},
            "mcp.auth.credential",
        ),
        ("/policies", {"name": "p", "gate": "deny", "tool": things["tool"]}, "tool"),
        ("/policies", {"name": "p", "gate": "deny", "agent": things["agent"]}, "agent"),
        ("/policies/backtest", {"gate": "deny", "replaces": things["policy"]}, "replaces"),
        ("/caps", {"name": "c", "tools": [things["tool"]], **cap}, "tools"),
        ("/agents/support/explain", {"tool": things["tool"]}, "tool"),
        ("/runs", {"agent": "support", "input": "Hi", "confirmed": [{"tool": things["tool"]}]}, "confirmed"),
        ("/runs", {"agent": "support", "prompt": things["prompt"]}, "prompt"),
        ("/runs", {"agent": "support", "input": "Hi", "files": [f"{things['workspace']}/{things['file']}"]}, "files"),
        ("/batches", {"agent": things["agent"], "items": [{"input": "Hi"}]}, "agent"),
        ("/batches", {"agent": "support", "items": [{"prompt": things["prompt"]}]}, "items.0.prompt"),
        ("/triggers", {**trigger, "agent": things["agent"]}, "agent"),
        ("/triggers", {**trigger, "agent": "support"}, "verify.credential"),
        ("/eval-runs", {"eval_set": things["eval_set"]}, "eval_set"),
        ("/eval-sets", {"name": "e", "agent": things["agent"]}, "agent"),
        ("/agents", {"name": "a", "instructions": "i", "required_eval_set": things["eval_set"]}, "required_eval_set"),
        ("/agents/support/versions", {"planner": {"agent": things["agent"]}}, "planner.agent"),
        (
            "/agents/support/versions",
            {"evaluator": {"agent": "support", "rubric": things["rubric"]}},
            "evaluator.rubric",
        ),
        ("/agents/support/versions", {"pinned_tools": {things["tool"]: 1}}, "pinned_tools"),
        ("/prompts", {"name": "p", "text": "Hi", "agent": things["agent"]}, "agent"),
        ("/schedules", {"name": "s", "cron": "0 0 * * *", "agent": things["agent"], "input": "Hi"}, "agent"),
        ("/memories", {"agent": things["agent"], "text": "Hi"}, "agent"),
        ("/workspaces/ours/grants", {"agent": things["agent"], "access": "read"}, "agent"),
        ("/workspaces/ours/grants", {"member": things["member"], "access": "read"}, "member"),
        ("/runs", {"agent": things["agent"], "input": "Hi"}, "agent"),
        ("/runs", {"agent": "support", "input": "Hi", "on_behalf_of": things["member"]}, "on_behalf_of"),
    ]
    for route, body, field in bodies:
        error = globex.founder.refused("POST", route, **body)
        assert (error["status"], error["code"], error["attr"]) == (400, "does_not_exist", field)
    for route in ("/audit-events", "/approvals", "/tool-calls", "/inbox"):
        assert globex.founder.list(route, run=things["run"]) == []
    assert (
        globex.founder.send("GET", f"/runs/{things['run']}/events", headers={"Accept": "text/event-stream"}).status_code
        == 404
    )


class ForgetfulViewSet(ApiView):
    def list(self, request):
        return Response("Secret")


class ForgetfulPlainView(APIView):
    def get(self, request):
        return Response("Secret")


urlpatterns = [
    path("v1/viewset", ForgetfulViewSet.as_view({"get": "list"})),
    path("v1/plain", ForgetfulPlainView.as_view()),
]


def test_a_view_that_declares_no_role_refuses_everyone(acme, operator, settings):
    settings.ROOT_URLCONF = __name__
    for caller in (acme.founder, operator):
        for route in ("/viewset", "/plain"):
            assert caller.refused("GET", route)["detail"] == "This route declares no role, so it is closed to everyone."
