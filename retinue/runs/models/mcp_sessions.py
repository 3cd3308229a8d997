"""`McpSession`: a run's session with an MCP server, which any worker can continue."""

from django.db import models

from retinue.core.fields import IdField, TenantKey
from retinue.core.models import TenantModel
from retinue.runs.models.runs import Run
from retinue.tools.models import ToolVersion


class McpSession(TenantModel):
    keyed_by_tenant = False

    id = IdField("mcps", primary_key=True)
    run = TenantKey(Run)
    server = models.TextField()  # A digest of the server's URL, credentials and headers.
    tool_version = TenantKey(ToolVersion)  # Any of the server's tools. It tells the sweeper how to reach the server.
    ciphertext = models.TextField(null=True)  # The session, whose id is as good as a credential. None once it is lost.
    has_written = models.BooleanField(default=False)
    loss = models.TextField(null=True)  # `reads` or `writes`: what the run had done in a session that was lost.
    told_at_step = models.PositiveIntegerField(null=True)  # The run's step when the agent was told of that loss.
    ping_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "server"], name="one_mcp_session_a_server")]
