"""The routes of this package."""

from rest_framework.routers import SimpleRouter

from retinue.metering.api.operator_usage import OperatorUsageView
from retinue.metering.api.tenant_usage import UsageView
from retinue.platform.api.operator_providers import OperatorProviderView

router = SimpleRouter(trailing_slash=False)
router.register("usage", UsageView, "usage")
router.register("operator/usage", OperatorUsageView, "operator_usage")
router.register("operator/model-providers", OperatorProviderView, "operator_model_providers")

urlpatterns = router.urls
