"""Callers of the gateway: an outside agent, and a service that runs `client` tools."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from retinue.core.scope import database_now, tenant_scope
from retinue.engine.deadlines import give_up_on_overdue_calls
from retinue.runs.models import ToolCall
from tests.support.cast import Caller, RunHandle
from tests.support.mcp_clients import at_mcp


class OutsideAgent(Caller):
    def __init__(self, company, agent="support", by=None, **fields):
        key = (by or company.integrator).post(f"/agents/{agent}/keys", name="laptop", **fields)
        super().__init__(company.url, key["secret"], key["id"])
        self.company = company

    def request(self, tool, arguments=None, *, key=None, wait=0, **fields):
        body, headers = {"tool": tool, "arguments": arguments or {}, **fields}, {"Idempotency-Key": key or new_key()}
        return self.send("POST", "/gateway/calls", body, headers=headers, params={"wait": wait})

    def calls(self, *arguments, **fields):
        response = self.request(*arguments, **fields)
        assert response.is_success, response.text
        return response.json()

    def reads(self, call, **params):
        return self.get(f"/gateway/calls/{call['id']}", **params)

    def calls_by_mcp(self, tool, arguments=None, mode="auto"):
        return at_mcp(self, lambda client: client.call_tool(tool, arguments or {}), mode)

    def run_of(self, call):
        return RunHandle(self.company.founder, call["run"])


class ToolRunner(Caller):
    def __init__(self, company, **key_fields):
        service = company.service("tool_runner", **key_fields)
        super().__init__(service.url, service.key, service.id)

    def claims(self, *tools, wait=0, key=None, **body):
        body, headers = {"tools": tools or ["act"], **body}, {"Idempotency-Key": key} if key else {}
        response = self.send("POST", "/tool-calls/claim", body, params={"wait": wait}, headers=headers)
        assert response.is_success, response.text
        return response.json()["data"]

    def reports(self, call, **body):
        return self.post(f"/tool-calls/{call['id']}/result", **body)


def new_key():
    return secrets.token_hex(8)


def client_tool(company, name="act", *, kind, **fields):
    schema = {"type": "object", "additionalProperties": True}
    definition = {"name": name, "description": "Does something.", "input_schema": schema, "client": {}}
    return company.founder.post("/tools", **definition | kind | fields)


def text_of(result):
    return "\n".join(block.text for block in result.content if block.type == "text")


def about(result):
    return result.meta["retinue/call"]


def pass_deadlines(company):
    with tenant_scope(company.id):
        ToolCall.objects.exclude(deadline_at=None).update(deadline_at=database_now())
    give_up_on_overdue_calls()


@contextmanager
def meanwhile(function, *arguments, **options):
    with ThreadPoolExecutor(1) as thread:
        yield thread.submit(function, *arguments, **options)
