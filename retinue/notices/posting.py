"""Posts one request for a delivery, and reports what came of it."""

from contextlib import suppress
from dataclasses import dataclass, field

import httpx2

from retinue.core import outbound
from retinue.core.addresses import Networks
from retinue.notices.models import DeliveryStatus

TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class Outcome:
    status: DeliveryStatus
    error: str | None = None  # Never the receiver's text, which may echo content that must stay erasable.
    http_status: int | None = None
    retry_after: float = 0
    body: bytes = field(default=b"", repr=False)


def post(url: str, body: bytes, headers: dict[str, str], networks: Networks, max_bytes: int = 65_536) -> Outcome:
    headers = {"Content-Type": "application/json", "User-Agent": outbound.USER_AGENT, **headers}
    answer = b""
    try:
        with (
            outbound.client(networks, seconds=TIMEOUT_SECONDS, max_bytes=max_bytes) as client,
            client.stream("POST", url, headers=headers, content=body) as response,
            suppress(httpx2.HTTPError),  # The status decides, even if the body is cut off.
        ):
            answer = response.read()
    except outbound.AddressRefused as error:
        return Outcome(DeliveryStatus.FAILED, str(error))
    except httpx2.HTTPError as error:
        return Outcome(DeliveryStatus.FAILED, f"There was no answer ({type(error).__name__}).")
    if response.is_success:
        return Outcome(DeliveryStatus.SUCCEEDED, http_status=response.status_code, body=answer)
    problem = f"The receiver answered HTTP {response.status_code}."
    return Outcome(DeliveryStatus.FAILED, problem, response.status_code, outbound.get_retry_after(response))
