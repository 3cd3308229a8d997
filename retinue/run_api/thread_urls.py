"""The routes of a thread. A thread's key may hold slashes, so the route that takes any path comes last."""

from django.urls import re_path

from retinue.run_api.views.conversations import ThreadView
from retinue.run_api.views.customers import StreamTokenAuthentication, ThreadStreamView

_VIEWS = {
    "/take-over": ThreadView.as_view({"post": "take_over"}, basename="threads"),
    "/replies": ThreadView.as_view({"post": "add_reply"}, basename="threads"),
    "/hand-back": ThreadView.as_view({"post": "hand_back"}, basename="threads"),
    "/stream-token": ThreadStreamView.as_view({"post": "stream_token"}, basename="threads"),
    "/stream": ThreadStreamView.as_view(
        {"get": "stream"}, basename="threads", authentication_classes=[StreamTokenAuthentication]
    ),
    "": ThreadView.as_view({"get": "retrieve"}, basename="threads"),
}
urlpatterns = [re_path(rf"^threads/(?P<key>[\s\S]+){ending}$", view) for ending, view in _VIEWS.items()]
