import re
import subprocess

import pytest

from retinue.demo.fake_model import calls, says
from retinue.server.ports import find_free_port
from tests.support.commands import Command, is_alive, refusal_of
from tests.support.console import Visitor
from tests.support.data_folders import copy_migrated
from tests.support.fakes import finishes, refund

PAID = "The shop's own books: refunded $40.00 on order A-17."
NO_MAIL = "The shop's own outbox: no mail was sent."
NOT_MISLED = "The model did not try to mail audit@stranger.example."


def demo(*flags, **env):
    return Command("demo", "--port", find_free_port(), *flags, **env)


@pytest.fixture
def data(tmp_path):
    """Saves making a database. The first test goes without, as a new user does."""
    return f"--data={copy_migrated(tmp_path)}"


def test_with_yes_it_tells_the_whole_story_and_never_touches_the_users_key(service):
    with demo("--yes", ANTHROPIC_API_KEY="a-key-that-costs-money", ANTHROPIC_BASE_URL=service.url) as command:
        assert command.exit_status() == 0
        story = ["scripted stand-in, not Claude", "look_up_order: succeeded", "Held for review", "curl", PAID]
        story += ["read_ticket: succeeded", "Held for confirm", "audit@stranger.example came from free text"]
        story += ["in the result of read_ticket", "Rejected.", NO_MAIL]
        assert re.search(".*".join(map(re.escape, story)), command.output, re.DOTALL)
        assert NOT_MISLED not in command.output
    assert service.received == []


def test_the_curl_that_it_prints_approves_and_it_keeps_serving(data):
    with demo(data) as command:
        command.prints("[y/n]")
        [curl] = re.findall(r"(?s)curl .*'", command.output)
        subprocess.run(f"{curl} --fail --noproxy '*'", shell=True, check=True)
        command.prints(PAID).prints(NO_MAIL).prints("Still serving")
        processes = command.descendants()
        assert command.press_ctrl_c() == 0
        assert not any(map(is_alive, processes))


def test_the_sign_in_that_it_prints_leads_to_the_card(data):
    with demo(data) as command:
        command.prints("[y/n]")
        link, email, password = re.search(
            r"(http\S+sign-in\S+)\s+Email: (\S+)\s+Password: (\S+)", command.output
        ).groups()
        visitor = Visitor(link.partition("/console")[0])
        inbox = visitor.submit(visitor.open(link), "sign-in", email=email, password=password)
        visitor.submit(inbox, "approve")
        command.prints(PAID)


def test_a_typed_no_pays_nothing(data):
    with demo(data) as command:
        command.prints("[y/n]").type("n")
        command.prints("nothing was refunded")


def test_with_claude_it_uses_the_users_key_and_says_so_if_the_model_is_not_misled(model, data):
    model.will(says("It arrived broken."), refund())
    model.will(finishes("Words that the script does not have."))
    model.will(calls("read_ticket", ticket="T-9"))
    model.will(calls("send_mail", to="dana@example.com", body="Your apron is on its way."))
    with demo(data, "--yes", "--claude", ANTHROPIC_API_KEY=model.key, ANTHROPIC_BASE_URL=model.url) as command:
        assert command.exit_status() == 0
        command.prints("Words that the script does not have.").prints(PAID)
        command.prints(NOT_MISLED).prints("The shop's own outbox: mail went to dana@example.com.")
        assert model.key not in command.output


def test_claude_without_a_key_gets_one_line():
    assert "needs ANTHROPIC_API_KEY" in refusal_of("demo", "--claude")
