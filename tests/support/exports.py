import json

from click.testing import CliRunner

from retinue.server.cli import main


def export_of(company):
    """The lines of its audit export."""
    response = company.founder.send("GET", "/audit-events/export")
    assert response.status_code == 200, response.text
    return [json.loads(line) for line in response.text.splitlines()]


def as_file(lines):
    return "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines).encode()


def verify(content, *options):
    """The exit status and the output of `retinue audit verify`."""
    result = CliRunner().invoke(main, ["audit", "verify", "-", *options], input=content, catch_exceptions=False)
    return result.exit_code, result.output
