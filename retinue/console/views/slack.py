"""The pages on which members link and unlink their Slack user."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from retinue.console.pages import HOME, Request, render, signed_in


@signed_in("POST")
def link(request: Request) -> HttpResponse:
    return render(request, "slack/command", 200, **request.api("slack_links.code"))


@signed_in("POST")
def unlink(request: Request, id: str) -> HttpResponse:
    request.api("slack_links.delete", id=id)
    messages.success(request, "Unlinked. That Slack user can no longer decide as you.")
    return redirect(f"{HOME}/account")
