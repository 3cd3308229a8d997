import re
import time
from datetime import timedelta

import pyotp
import pytest

from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.platform.models import ApiKey, Authenticator, SignInCount
from retinue.platform.signin import passwords, throttle
from retinue.server.key_rotation import reencrypt_all
from tests.support.cast import Caller
from tests.support.console import PASSWORD, Page, Visitor, account, signed_in
from tests.support.fakes import refund
from tests.support.identity import IdentityProvider
from tests.support.waiting import eventually

INBOX, SIGN_IN, CODE = "/console/inbox", "/console/sign-in", "/console/sign-in/code"


def code_of(secret, steps_ahead=0):
    return pyotp.TOTP(secret).at(int(time.time()) + 30 * steps_ahead)


def with_authenticator(person):
    secret = person.post("/me/totp")["secret"]
    person.post("/me/totp/confirm", code=(used := code_of(secret)))
    return secret, used


def recovery_codes_on(page):
    return re.findall(r"\b(?:\w{4}-){3}\w{4}\b", page.text)


def link_in(mail):
    eventually(lambda: mail.messages)
    return re.search(r"http\S+", mail.messages.pop()[1].get_content())[0]


def test_one_email_in_two_tenants_is_two_accounts_and_no_refusal_says_which_exists(acme, globex):
    ours = account(acme, "reviewer", email="same@example.com")
    theirs = account(globex, "reviewer", email="same@example.com")
    theirs.post("/me/password", current_password=PASSWORD, password="another long phrase")
    assert Visitor(acme.url).sign_in(ours).path == INBOX
    refusals = [Visitor(acme.url).sign_in(theirs)]
    for change in ({"email": "nobody@example.com"}, {"slug": "no-such-tenant"}):
        vars(ours).update(change)
        refusals.append(Visitor(acme.url).sign_in(ours))
    assert len({(page.status, page.text) for page in refusals}) == 1
    assert len(globex.auditor.list("/audit-events", type="session.refused")) == 1


def test_guesses_are_throttled_even_if_the_next_is_right(acme):
    person, visitor = account(acme, "reviewer"), Visitor(acme.url)
    assert [visitor.sign_in(person, "a wrong guess").status for _ in range(6)] == [403] * 5 + [429]
    assert "Wait 15 minutes" in visitor.sign_in(person).text
    assert visitor.sign_in(account(acme, "reviewer")).path == INBOX


@pytest.mark.parametrize("ending", ["sign out", "removal", "expiry", "new password", "new authenticator", "revocation"])
def test_a_session_ends(acme, reviewer, ending):
    cookie = reviewer.http.cookies["retinue_session"]
    assert Caller(acme.url, cookie).send("GET", "/me").status_code == 401
    [session] = acme.admin.list("/api-keys", is_session="true")
    assert session["id"] not in [key["id"] for key in acme.admin.list("/api-keys")]
    match ending:
        case "sign out":
            reviewer.submit(reviewer.open("/account"), "sign-out")
        case "removal":
            acme.admin.delete(f"/members/{reviewer.person.id}")
        case "expiry":
            with tenant_scope(acme.id):
                ApiKey.objects.filter(is_session=True).update(expires_at=database_now())
        case "new password":
            reviewer.person.post("/me/password", current_password=PASSWORD, password="another long phrase")
        case "new authenticator":
            with_authenticator(reviewer.person)
        case "revocation":
            acme.admin.delete(f"/api-keys/{session['id']}")
    thief = Visitor(acme.url)
    thief.http.cookies["retinue_session"] = cookie
    assert thief.open("/inbox").path == SIGN_IN


def test_it_goes_on_to_the_page_that_was_asked_for_and_never_to_another_site(acme):
    person = account(acme, "reviewer")
    for asked, reached in [("/console/runs", "/console/runs"), ("//elsewhere.invalid/console/", INBOX)]:
        visitor = Visitor(acme.url)
        page = visitor.open("/sign-in", tenant=person.slug, next=asked)
        assert visitor.submit(page, "sign-in", email=person.email.upper(), password=PASSWORD).path == reached


def test_an_invite_works_once_and_leaves_no_key_behind(acme, mail, settings):
    settings.RETINUE_PUBLIC_URL = acme.url
    member = acme.admin.post("/members", kind="person", email="new@example.com", roles=["reviewer"], mail_invite=True)
    assert "invite_token" not in member
    visitor = Visitor(acme.url)
    page = visitor.open(link_in(mail))
    page = visitor.submit(first := page, "join", password="password123")
    assert ("too common" in page.text, "Invite token" in page.text) == (True, False)
    assert visitor.submit(page, "join", password=PASSWORD).path == INBOX
    assert "used already" in visitor.submit(visitor.open(str(first.response.url)), "join", password=PASSWORD).text
    assert acme.admin.list("/api-keys", member=member["id"]) == []

    mail.answer = "550 No"
    assert acme.admin.post("/members", kind="person", email="b@example.com", roles=[], mail_invite=True)["invite_token"]


def test_a_reset_works_once_ends_sessions_and_still_takes_the_code(acme, reviewer, mail, settings):
    settings.RETINUE_PUBLIC_URL = acme.url
    secret, _ = with_authenticator(reviewer.person)
    visitor = Visitor(acme.url)
    page = visitor.open("/forgot", tenant=reviewer.person.slug)
    answers = {visitor.submit(page, email=email).text for email in ("nobody@example.com", reviewer.person.email)}
    page = visitor.open(link_in(mail))
    assert (len(answers), mail.messages) == (1, [])
    second = visitor.submit(page, "reset", password="another long phrase")
    assert (second.path, visitor.open("/inbox").path) == (CODE, SIGN_IN)
    assert "has been used" in visitor.submit(page, "reset", password="yet another phrase").text
    assert visitor.submit(second, code=code_of(secret, 1)).path == INBOX
    assert reviewer.open("/inbox").path == SIGN_IN


def test_a_password_changes_only_with_the_present_one_and_an_unlimited_key(acme, reviewer, support):
    assert "not your current" in reviewer.do("me.set_password", password="another long phrase").text
    other = signed_in(acme, "reviewer")
    assert "is changed" in other.do("me.set_password", current_password=PASSWORD, password="a new long phrase").text
    assert other.person.send("GET", "/me").status_code == 401
    reviewer.person.post("/me/password", current_password=PASSWORD, password="a new long phrase")
    assert [reviewer.person.refused("POST", "/me/password", password=PASSWORD)["status"] for _ in range(6)] == [
        400
    ] * 5 + [429]
    narrow = Caller(acme.url, reviewer.person.post("/api-keys", name="narrow", agents=["support"])["secret"])
    for route, body in [("/me/password", {"password": PASSWORD}), ("/me/totp", {})]:
        assert narrow.refused("POST", route, **body)["code"] == "key_too_narrow"
        assert acme.service("reviewer").refused("POST", route, **body)["code"] == "not_a_person"


def test_a_code_works_once_guesses_are_throttled_and_an_admin_can_reset_it(acme):
    person, visitor = account(acme, "reviewer"), Visitor(acme.url)
    secret, used = with_authenticator(person)
    page = visitor.sign_in(person)
    assert [visitor.submit(page, code=used).status for _ in range(6)] == [400] * 5 + [429]
    assert visitor.submit(page, code=code_of(secret, 1)).status == 429
    assert secret not in acme.auditor.send("GET", "/audit-events").text + acme.admin.send("GET", "/tenant/export").text
    acme.admin.post(f"/members/{person.id}/reset-totp")
    assert visitor.sign_in(person).path == INBOX


def test_a_tenant_can_require_an_authenticator_whose_secret_outlasts_a_new_key(acme, settings, monkeypatch):
    acme.admin.patch("/tenant", require_totp=True)
    person, visitor = account(acme, "reviewer"), Visitor(acme.url)
    page = visitor.sign_in(person)
    assert (page.path, visitor.open("/inbox").path) == (CODE, SIGN_IN)
    secret = re.search("[A-Z2-7]{32}", page.text)[0]
    page = visitor.submit(page, code="wrong")
    assert (secret in page.text, secret in visitor.open(CODE).text) == (True, True)
    page = visitor.submit(page, code=code_of(secret))
    assert (len(recovery_codes_on(page)), visitor.open(page.links[-1]).path) == (10, INBOX)

    monkeypatch.setattr("retinue.server.key_rotation.system_scope", lambda: tenant_scope(acme.id))
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "a newer key, for this test", [settings.SECRET_KEY]
    reencrypt_all()
    settings.SECRET_KEY_FALLBACKS = []
    assert visitor.submit(visitor.sign_in(person), code=code_of(secret, 1)).path == INBOX


@pytest.mark.parametrize("limit", ["ACCOUNT", "ADDRESS"])
def test_guesses_from_many_addresses_or_at_many_accounts_are_throttled(acme, monkeypatch, limit):
    monkeypatch.setattr(throttle, limit, throttle.Limit(2, timedelta(hours=1)))
    person, statuses = account(acme, "reviewer"), []
    for number in range(3):
        visitor = Visitor(acme.url)
        if limit == "ACCOUNT":
            visitor.http.headers["X-Forwarded-For"] = f"192.0.2.{number}"
        else:
            person.email = f"{number}@example.com"
        statuses.append(visitor.sign_in(person, "a wrong guess").status)
    assert statuses == [403, 403, 429]


def test_reset_mails_are_throttled(acme, mail, settings):
    settings.RETINUE_PUBLIC_URL, visitor = acme.url, Visitor(acme.url)
    page = visitor.open("/forgot", tenant=acme.created["slug"])
    pages = [visitor.submit(page, email="nobody@example.com") for _ in range(4)]
    assert [page.status for page in pages] == [200, 200, 200, 429]
    assert pages[-1].form()["fields"]["email"] == ["nobody@example.com"]


def test_a_first_step_lapses_with_its_password_and_only_a_code_removes_an_authenticator(acme):
    person, visitor = account(acme, "reviewer"), Visitor(acme.url)
    secret, used = with_authenticator(person)
    page = visitor.sign_in(person)
    person.post("/me/password", current_password=PASSWORD, password="another long phrase")
    assert visitor.submit(page, code=code_of(secret, 1)).path == SIGN_IN
    assert person.refused("POST", "/me/totp/remove", code=used)["attr"] == "code"
    assert person.post("/me/totp/remove", code=code_of(secret, 1))["totp_enabled_at"] is None


def test_removing_a_member_ends_no_session_that_has_expired(acme):
    person = signed_in(acme, "reviewer").person
    with tenant_scope(acme.id):
        ApiKey.objects.filter(is_session=True).update(expires_at=database_now())
    acme.admin.delete(f"/members/{person.id}")
    assert acme.auditor.list("/audit-events", type="session.ended") == []


def reset_by_mail(company, mail, email):
    """Someone who has signed in by resetting their password."""
    visitor = Visitor(company.url)
    visitor.submit(visitor.open("/forgot", tenant=company.created["slug"]), email=email)
    visitor.submit(visitor.open(link_in(mail)), "reset", password="another long phrase")
    assert visitor.open("/inbox").path == INBOX
    return visitor


@pytest.mark.parametrize("how", ["reset by mail", "change", "authenticator reset", "removal"])
def test_recovering_an_account_ends_its_keys_streams_and_links(acme, support, mail, plays, settings, how):
    settings.RETINUE_PUBLIC_URL, browser = acme.url, signed_in(acme, "reviewer", "integrator")
    person, run = browser.person, plays(refund())
    stolen = Caller(acme.url, person.post("/api-keys", name="stolen")["secret"])
    token = stolen.post(f"{run.path}/stream-token")["token"]
    thief = Visitor(acme.url)
    thief.submit(thief.open("/forgot", tenant=person.slug), email=person.email)
    earlier_link = thief.open(link_in(mail))
    with stolen.stream(run) as frames:
        match how:
            case "reset by mail":
                reset_by_mail(acme, mail, person.email)
            case "change":
                person.post("/me/password", current_password=PASSWORD, password="another long phrase")
            case "authenticator reset":
                with_authenticator(person)
                acme.admin.post(f"/members/{person.id}/reset-totp")
            case "removal":
                acme.admin.delete(f"/members/{person.id}")
        list(frames)  # It closes.
    [approval] = acme.reviewer.inbox()
    assert stolen.refused("POST", f"/approvals/{approval['id']}/approve")["status"] == 401
    assert Caller(acme.url).send("GET", f"{run.path}/stream", params={"token": token}).status_code == 401
    assert browser.open("/inbox").path == SIGN_IN
    assert "has expired" in thief.submit(earlier_link, "reset", password="the thief's own phrase").text
    assert person.send("GET", "/me").status_code == (200 if how == "change" else 401)


def test_setting_a_first_password_ends_no_key(acme):
    other = Caller(acme.url, acme.founder.post("/api-keys", name="script")["secret"])
    acme.founder.post("/me/password", password=PASSWORD)
    assert other.get("/me")["id"] == acme.founder.id


def test_the_only_admin_can_reset_their_password_and_still_manage_the_tenant(acme, mail, settings):
    settings.RETINUE_PUBLIC_URL, reviewer = acme.url, acme.reviewer
    admin = reset_by_mail(acme, mail, "founder@example.com")
    assert acme.founder.send("GET", "/me").status_code == 401
    admin.do("members.delete", {"id": reviewer.id})
    assert reviewer.send("GET", "/me").status_code == 401
    assert "admin key that never expires" in admin.do("members.delete", {"id": acme.founder.id}).text


def test_a_password_that_is_reset_while_it_is_being_checked_starts_no_session(acme, monkeypatch):
    person, holder_of = account(acme, "reviewer"), passwords.authenticate

    def check_then_change(*args, **options):
        member = holder_of(*args, **options)
        person.post("/me/password", current_password=PASSWORD, password="another long phrase")
        return member

    monkeypatch.setattr(passwords, "authenticate", check_then_change)
    assert "has just been changed" in Visitor(acme.url).sign_in(person).text


def test_a_count_of_guesses_runs_out(acme):
    person, visitor = account(acme, "reviewer"), Visitor(acme.url)
    assert [visitor.sign_in(person, "a wrong guess").status for _ in range(6)][-1] == 429
    with system_scope():
        SignInCount.objects.update(expires_at=database_now())
    assert visitor.sign_in(person).path == INBOX
    throttle.delete_expired_counts()
    with system_scope():
        assert SignInCount.objects.count() == 2  # The address's and the account's.


def test_a_forged_host_reaches_no_link(acme, mail, settings):
    settings.RETINUE_PUBLIC_URL, visitor = "http://retinue.example", Visitor(acme.url)
    visitor.http.headers.update({"Host": "forged.example", "X-Forwarded-Host": "forged.example"})
    with IdentityProvider() as provider:
        provider_id = provider.connect(acme)["id"]
    page = visitor.open("/sign-in", tenant=acme.created["slug"])
    onward = visitor.http.get(next(link for link in page.links if provider_id in link), follow_redirects=False)
    visitor.submit(visitor.open("/forgot", tenant=acme.created["slug"]), email="founder@example.com")
    for link in (onward.headers["Location"], link_in(mail)):
        assert ("retinue.example" in link, "forged" in link) == (True, False)


def test_a_recovery_code_works_once_for_its_owner_and_only_its_digest_is_stored(acme):
    person, other = account(acme, "reviewer"), account(acme, "reviewer")
    codes = person.post("/me/totp/confirm", code=code_of(person.post("/me/totp")["secret"]))["recovery_codes"]
    with_authenticator(other)

    def sign_in(who, code):
        visitor = Visitor(acme.url)
        return visitor.submit(visitor.sign_in(who), code=code)

    assert sign_in(other, codes[0]).status == 400
    page = sign_in(person, codes[0].upper().replace("-", " "))
    assert (page.path, "have 9 left" in page.text, person.get("/me")["recovery_codes_left"]) == (INBOX, True, 9)
    assert [sign_in(person, codes[0]).status for _ in range(5)] == [400] * 5
    assert (sign_in(person, codes[1]).status, person.get("/me")["recovery_codes_left"]) == (429, 9)
    [used] = acme.auditor.list("/audit-events", type="member.recovery_code_used")
    assert used["data"] == {"member": person.id, "codes_left": 9}
    with tenant_scope(acme.id):
        stored = str(list(Authenticator.objects.values())) + acme.auditor.send("GET", "/audit-events").text
    assert not [code for code in codes if code in stored or code.replace("-", "") in stored]


def test_new_recovery_codes_take_a_code_are_shown_once_and_replace_the_old(acme):
    person, renew = account(acme, "reviewer"), "/me/totp/recovery-codes"
    first_code = code_of(person.post("/me/totp")["secret"])
    assert person.refused("POST", renew, code=first_code)["code"] == "no_authenticator"
    old = person.post("/me/totp/confirm", code=first_code)["recovery_codes"]
    assert person.refused("POST", renew, code="wrong")["attr"] == "code"
    first, replay = (person.send("POST", renew, {"code": old[0]}, headers={"Idempotency-Key": "k"}) for _ in range(2))
    assert (replay.status_code, "recovery_codes" in replay.json()) == (200, False)
    assert person.refused("POST", "/me/totp/remove", code=old[1])["attr"] == "code"
    assert person.post("/me/totp/remove", code=first.json()["recovery_codes"][0])["recovery_codes_left"] == 0
    assert len(acme.auditor.list("/audit-events", type="member.recovery_codes_created")) == 2


def test_an_unconfirmed_secret_is_shown_again_only_to_whoever_asked_for_it(acme, reviewer):
    secret = reviewer.person.post("/me/totp")["secret"]
    assert reviewer.person.post("/me/totp")["secret"] == secret
    assert secret not in reviewer.open("/account/authenticator").text
    acme.admin.patch("/tenant", require_totp=True)
    pages = [Visitor(acme.url).sign_in(reviewer.person) for _ in range(2)]
    assert len({re.search("[A-Z2-7]{32}", page.text)[0] for page in pages}) == 2


@pytest.mark.parametrize("role", ["reviewer", "admin"])
def test_changing_a_password_or_removing_an_authenticator_ends_on_the_account_page(acme, role):
    visitor, back = signed_in(acme, role), {"back": "/console/account"}
    page = visitor.open("/account/authenticator")
    codes = recovery_codes_on(visitor.submit(page, code=code_of(re.search("[A-Z2-7]{32}", page.text)[0])))
    pages = [
        visitor.submit(page, code="sent again by a reload"),
        visitor.do("me.remove_totp", back, code=codes[0]),
        visitor.do("me.set_password", back, current_password=PASSWORD, password="another long phrase"),
    ]
    assert [(page.path, page.status) for page in pages] == [("/console/account", 200)] * 3


@pytest.mark.parametrize("has_token", [True, False])
def test_an_action_after_the_session_has_ended_says_so_and_leads_back(acme, desk, plays, reviewer, has_token):
    plays(refund())
    page = reviewer.open("/inbox", kind="approval")
    form, here = page.form("approve"), {"Referer": str(page.response.url)}
    del reviewer.http.cookies["retinue_session"]
    fields = form["fields"] if has_token else {}
    by_htmx = reviewer.http.post(form["action"], data=fields, headers=here | {"HX-Request": "true"})
    page = Page(reviewer.http.post(form["action"], data=fields, headers=here))
    assert "nothing was done" in page.text
    assert by_htmx.headers["HX-Redirect"] == page.response.url.raw_path.decode()
    page = reviewer.submit(page, "sign-in", email=reviewer.person.email, password="a wrong guess")
    page = reviewer.submit(page, "sign-in", password=PASSWORD)
    assert (str(page.response.url), len(acme.reviewer.inbox())) == (here["Referer"], 1)


def test_an_expired_form_leads_back_unless_it_is_another_sites(acme, reviewer):
    def send_from(sender):
        return Page(reviewer.http.post("/console/sign-out", headers={"Referer": sender}))

    page = send_from(f"{acme.url}/console/account")
    assert (page.path, "Nothing was done" in page.text) == ("/console/account", True)
    assert {send_from(f"{site}/console/account").status for site in ("http://a.invalid", f"{acme.url}0")} == {403}

    typed = {"tenant": reviewer.person.slug, "email": reviewer.person.email, "next": "/console/runs"}
    visitor, here = Visitor(acme.url), {"Referer": acme.url + SIGN_IN}
    page = Page(visitor.http.post(SIGN_IN, data=typed | {"password": PASSWORD}, headers=here))
    assert ("had expired" in page.text, "password" in str(page.response.url)) == (True, False)
    assert visitor.submit(page, "sign-in", password=PASSWORD).path == "/console/runs"


def test_a_second_step_that_took_too_long_still_leads_to_the_page_that_was_asked_for(acme):
    person, visitor = account(acme, "reviewer"), Visitor(acme.url)
    with_authenticator(person)
    page = visitor.open("/sign-in", tenant=person.slug, next="/console/runs")
    page = visitor.submit(page, "sign-in", email=person.email, password=PASSWORD)
    del visitor.http.cookies["retinue_halfway"]
    assert visitor.submit(page, code="123456").form("sign-in")["fields"]["next"] == ["/console/runs"]
