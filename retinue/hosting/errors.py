"""The errors for a template that cannot be applied to a tenant."""

from retinue.core.errors import Conflict


class CannotApply(Conflict):
    """`detail` is for the operator, and names only what is in the template. `reason` is for the tenant."""

    def __init__(self, code: str, detail: str, private: str = "") -> None:
        super().__init__(code, detail)
        self.reason = f"{detail} {private}".strip()


class Refused(CannotApply):
    """A service refused one of the changes. The `reason` is that service's own message."""

    def __init__(self, code: str, detail: str, reason: str) -> None:
        super().__init__(code, detail)
        self.reason = reason
