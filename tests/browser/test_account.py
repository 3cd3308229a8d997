"""Joining, signing in and looking after an account, on a phone."""

import re

import pyotp
import pytest
from playwright.sync_api import expect

from tests.console.test_signing_in import link_in
from tests.support.console import PASSWORD, account
from tests.support.fakes import refund

pytestmark = pytest.mark.parametrize("tab", ["phone"], indirect=True)

NEW_PASSWORD = "another long phrase"


def open_account(tab):
    tab.page.locator(".me").click()


def sign_out(tab):
    open_account(tab)
    tab.press("Sign out")


def sign_in_again(tab, person, password=PASSWORD):
    tab.fill(Email=person.email, Password=password)
    tab.press("Sign in")


def end_sessions(company):
    for session in company.admin.list("/api-keys", is_session="true"):
        company.admin.delete(f"/api-keys/{session['id']}")


def test_a_mailed_invite_leads_to_a_first_sign_in(acme, mail, settings, tab):
    settings.RETINUE_PUBLIC_URL = acme.url
    tab.sign_in(account(acme, "admin"))
    tab.manage("Members")
    tab.press("Add a member")
    tab.fill(Email="nia@example.com", Name="Nia")
    tab.page.get_by_label("Reviewer", exact=True).check()
    tab.page.locator("[name='f.mail_invite']").select_option(label="Yes")
    tab.press("Add a member")
    tab.sees("nia@example.com")
    sign_out(tab)

    assert mail.messages[0][0] == ["nia@example.com"]
    tab.page.goto(link_in(mail))
    tab.fill(Password="password123")
    tab.press("Join")
    tab.sees("too common")
    tab.check("join")
    tab.fill(Password=PASSWORD)
    tab.press("Join")
    sign_out(tab)
    tab.fill(Email="nia@example.com", Password=PASSWORD)
    tab.press("Sign in")
    open_account(tab)
    tab.sees("You approve or reject what agents ask to do")
    expect(tab.page.locator("main")).not_to_contain_text("Admin.")
    tab.check("own-account")


def test_a_mailed_reset_sets_a_new_password(acme, mail, settings, tab):
    settings.RETINUE_PUBLIC_URL, person = acme.url, account(acme, "reviewer")
    tab.page.goto(f"{tab.url}/console/sign-in?tenant={person.slug}")
    sign_in_again(tab, person, "a wrong guess")
    tab.press("Forgot your password?")
    tab.check("forgot")
    tab.press("Send me a link")
    tab.sees("a link is on its way")
    tab.page.goto(link_in(mail))
    tab.check("reset")
    tab.fill(Password=NEW_PASSWORD)
    tab.press("Save and sign in")
    tab.sees("If you had linked Slack, link it again")
    sign_out(tab)
    sign_in_again(tab, person, NEW_PASSWORD)
    expect(tab.page).to_have_url(f"{tab.url}/console/inbox")


def test_an_authenticator_is_set_up_on_the_phone_and_a_recovery_code_signs_in(acme, tab):
    tab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def copy(button):
        tab.press(button)
        tab.sees("Copied")
        return tab.page.evaluate("navigator.clipboard.readText()")

    tab.sign_in(person := account(acme, "reviewer"))
    open_account(tab)
    tab.press("Set up an authenticator")
    secret = copy("Copy the key")
    tab.page.reload()
    assert pyotp.parse_uri(tab.page.get_by_role("link", name="Open in my app").get_attribute("href")).secret == secret
    tab.fill(Code="000000")
    tab.press("Continue")
    expect(tab.page.get_by_text("This code is wrong")).to_be_in_viewport()
    tab.check("authenticator-set-up")
    tab.fill(Code=pyotp.TOTP(secret).now())
    tab.press("Continue")
    codes = copy("Copy the codes").split()
    tab.check("recovery-codes")
    tab.press("I have saved them")
    tab.press("Sign out")

    sign_in_again(tab, person)
    tab.fill(Code=codes[0])
    tab.check("second-step")
    tab.press("Continue")
    tab.sees("You used a recovery code, and have 9 left")
    tab.press("Dismiss")
    open_account(tab)
    tab.press("Get new recovery codes")
    tab.fill(Code=codes[1])
    tab.check("renew-codes")
    tab.press("Get new codes")
    assert len({*codes, *copy("Copy the codes").split()}) == 20


def test_a_password_is_changed_and_no_password_outlasts_an_ended_session(acme, tab):
    tab.sign_in(person := account(acme, "reviewer"))
    open_account(tab)
    tab.press("Change password")
    tab.fill(Current_password=PASSWORD, Password=NEW_PASSWORD)
    end_sessions(acme)
    tab.press("Change password")
    tab.sees("nothing was done")
    assert "phrase" not in tab.page.evaluate("JSON.stringify(sessionStorage)")
    sign_in_again(tab, person)
    tab.sees("Your last action was not carried out")
    tab.fill(Current_password=PASSWORD, Password=NEW_PASSWORD)
    tab.press("Change password")
    tab.sees("Your password is changed")
    tab.check("password-changed")
    tab.press("Sign out")
    sign_in_again(tab, person, NEW_PASSWORD)
    expect(tab.page).to_have_url(f"{tab.url}/console/inbox")


def test_a_reviewer_whose_session_ends_finds_her_reason_again(acme, desk, plays, tab):
    plays(refund())
    person, reason = account(acme, "reviewer"), tab.page.locator("textarea[name=reason]")
    tab.sign_in(person)
    tab.press("Inbox")
    tab.page.locator("summary[data-key=r]").click()
    reason.fill("She has had a new one.")
    end_sessions(acme)
    tab.sees("You have been signed out")  # The inbox finds out by itself, while she is typing.
    sign_in_again(tab, person)
    tab.sees("What you typed is back")
    expect(reason).to_have_value("She has had a new one.")
    tab.check("draft-is-back")

    tab.page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")  # A hidden inbox does not poll.
    tab.page.wait_for_load_state("networkidle")
    end_sessions(acme)
    tab.page.locator("form[action$=reject] button").first.click()
    tab.sees("nothing was done")
    tab.check("signed-out")
    [approval] = acme.reviewer.inbox()
    acme.reviewer.rejects(approval)
    sign_in_again(tab, person)
    tab.sees(re.compile(r"no longer has a place for what you typed:\s+She has had a new one\."))


def test_a_draft_outlasts_an_expired_form_and_is_never_shown_to_another_member(acme, tab):
    person, other, typed = account(acme, "reviewer"), account(acme, "reviewer"), tab.page.locator("textarea")
    tab.sign_in(person)
    open_account(tab)
    tab.press("Edit instructions")
    typed.fill("Answer in Welsh.")
    tab.page.context.clear_cookies(name="retinue_csrf")
    tab.page.locator("main form .primary").click()
    tab.sees("Nothing was done")
    expect(typed).to_have_value("Answer in Welsh.")

    end_sessions(acme)
    tab.page.locator("main form .primary").click()
    sign_in_again(tab, other)
    expect(typed).to_have_value("")
    tab.page.wait_for_load_state()
    assert "Welsh" not in tab.page.content() + typed.input_value() + tab.page.evaluate("JSON.stringify(sessionStorage)")
    assert [one.get("/me")["instructions"] for one in (person, other)] == ["", ""]


def test_too_large_a_file_is_refused_before_it_is_sent_and_by_the_server(acme, tmp_path, tab):
    workspace, file = acme.workspace("shared"), tmp_path / "video.mp4"
    file.write_bytes(bytes(60 * 2**20))
    tab.sign_in(account(acme, "admin"))
    tab.page.goto(f"{tab.url}/console/workspaces/{workspace['id']}")
    tab.press("Upload a file")
    tab.fill(Path="videos/a.mp4")
    tab.page.get_by_label("File", exact=True).set_input_files(file)
    tab.sees("This file is 60 MB, and a file can be up to 25 MB")
    assert not tab.page.evaluate("document.querySelector('main form').checkValidity()")
    tab.page.evaluate("document.querySelector('main form').submit()")
    tab.sees("Nothing was saved")
    tab.check("too-large")
    tab.press("Go back")
    expect(tab.page.get_by_label("Path")).to_have_value("videos/a.mp4")


def test_the_search_box_and_the_whole_side_bar_are_in_view(acme, tab):
    tab.sign_in(account(acme, "admin", "integrator", "reviewer", "auditor"))
    tab.page.get_by_label("Search everything").fill("A-17")
    with tab.page.expect_request(f"{tab.url}/console/search?q=A-17"):
        tab.page.keyboard.press("Enter")
    tab.page.set_viewport_size({"width": 1280, "height": 800})
    tab.page.goto(f"{tab.url}/console/workspaces")
    expect(tab.page.locator(".submenu [aria-current]")).to_be_in_viewport()
    assert tab.page.locator(".side").evaluate("side => side.scrollHeight <= side.clientHeight")
    tab.check("side-bar")
