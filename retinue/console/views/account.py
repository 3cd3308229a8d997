from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from retinue.console import wording
from retinue.console.client import Refused
from retinue.console.pages import HOME, Request, render, signed_in
from retinue.console.views.signin import offer_again, with_qr_code


@signed_in("GET")
def account(request: Request) -> HttpResponse:
    return render(request, "account", me=request.api("me.get") if request.api.may("me.get") else None)


@signed_in("POST")
def authenticator(request: Request) -> HttpResponse:
    if "code" not in request.POST:
        return render(request, "signin/second_step", 200, is_new=True, **with_qr_code(request.api("me.offer_totp")))
    try:
        request.api("me.confirm_totp", {"code": request.POST["code"]})
    except Refused as refusal:
        return render(
            request,
            "signin/second_step",
            refusal.status,
            is_new=True,
            error=wording.of_refusal(refusal),
            **offer_again(request),
        )
    messages.success(request, "From now on, signing in takes a code too.")
    return redirect(f"{HOME}/account")
