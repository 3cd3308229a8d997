"""The routes of this package."""

from rest_framework.routers import SimpleRouter

from retinue.connections.api import OAuthAppView, UserConnectionView

router = SimpleRouter(trailing_slash=False)
router.register("oauth-apps", OAuthAppView, "oauth_apps")
router.register("connections", UserConnectionView, "connections")

urlpatterns = router.urls
