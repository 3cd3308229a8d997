"""The routes for templates and rollouts."""

from django.urls import path, re_path
from rest_framework.routers import SimpleRouter

from retinue.hosting.api.following import FollowingView
from retinue.hosting.api.rollouts import RolloutsOfTemplateView, TemplateRolloutView
from retinue.hosting.api.templates import TemplateView

router = SimpleRouter(trailing_slash=False)
router.register("templates", TemplateView, "templates")
router.register("template-rollouts", TemplateRolloutView, "template_rollouts")

urlpatterns = [
    path("tenant/template", FollowingView.as_view({"get": "retrieve"}, basename="tenant_template")),
    path("tenant/template/stop", FollowingView.as_view({"post": "stop"}, basename="tenant_template")),
    path("tenant/template/follow", FollowingView.as_view({"post": "follow"}, basename="tenant_template")),
    re_path(
        rf"^templates/(?P<id>{TemplateView.lookup_value_regex})/rollouts$",
        RolloutsOfTemplateView.as_view({"get": "rollouts", "post": "roll_out"}, basename="templates"),
    ),
    *router.urls,
]
