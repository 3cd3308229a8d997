"""The pages on which members see their own account and set up an authenticator."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from retinue.console import wording
from retinue.console.client import ApiError
from retinue.console.pages import HOME, Request, render, signed_in
from retinue.console.views.signin import add_qr_code, rebuild_offer


@signed_in("GET")
def account(request: Request) -> HttpResponse:
    return render(request, "account", me=request.api("me.get") if request.api.may("me.get") else None)


@signed_in("POST")
def authenticator(request: Request) -> HttpResponse:
    if "code" not in request.POST:
        return render(request, "signin/second_step", 200, is_new=True, **add_qr_code(request.api("me.offer_totp")))
    try:
        request.api("me.confirm_totp", {"code": request.POST["code"]})
    except ApiError as error:
        context = {"is_new": True, "error": wording.describe_error(error), **rebuild_offer(request)}
        return render(request, "signin/second_step", error.status, **context)
    messages.success(request, "From now on, signing in takes a code too.")
    return redirect(f"{HOME}/account")
