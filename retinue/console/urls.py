"""The console's routes."""

from django.urls import re_path

from retinue.console.views import account, action_page, audit, inbox, manage, overview, resources, runs, signin

_ID = r"(?P<id>[a-z]+_[0-9a-f]{32})"
_ROUTES = {
    "": manage.home,
    "/sign-in": signin.sign_in,
    "/sign-in/code": signin.second_step,
    "/sign-in/callback": signin.oidc_callback,
    f"/sign-in/{_ID}": signin.oidc_start,
    "/sign-out": signin.sign_out,
    "/join": signin.join,
    "/forgot": signin.forgot,
    "/reset": signin.reset,
    "/account": account.account,
    "/account/authenticator": account.authenticator,
    "/inbox": inbox.inbox,
    "/inbox/confirm": inbox.confirm_many,
    f"/inbox/{_ID}": inbox.item,
    f"/inbox/{_ID}/edit": inbox.edit,
    f"/inbox/{_ID}/(?P<verb>[a-z]+)": inbox.decide,
    "/runs": runs.runs,
    f"/runs/{_ID}": runs.run,
    f"/runs/{_ID}/stream": runs.stream,
    f"/runs/{_ID}/say": runs.send_message,
    f"/runs/{_ID}/undo": runs.undo,
    f"/runs/{_ID}/capture": runs.capture,
    "/overview": overview.overview,
    "/insights": overview.insights,
    "/audit": audit.audit,
    "/manage": manage.menu,
    "/setup": manage.setup,
    "/access": manage.access,
    "/pauses": manage.pauses,
    "/tenant": manage.tenant,
    r"/do/(?P<operation>[a-z_.]+)": action_page.perform,
    r"/download/(?P<operation>[a-z_.]+)": action_page.download,
    f"/agents/{_ID}/compare": resources.compare,
    r"/(?P<slug>[a-z-]+)": resources.listing,
    f"/(?P<slug>[a-z-]+)/{_ID}": resources.detail,
    r"/[\s\S]*": manage.not_found,
}
urlpatterns = [re_path(f"^console{route}$", view) for route, view in _ROUTES.items()]
