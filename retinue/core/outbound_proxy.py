"""Opens tunnels through the operator's HTTP proxy, for networks that allow no direct connection."""

import base64
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address, ip_network
from urllib.parse import unquote, urlsplit

import httpcore2
from django.conf import settings


@dataclass(frozen=True)
class Proxy:
    address: tuple[str, int]
    login: str | None = field(repr=False)

    def open_tunnel(
        self, stream: httpcore2.NetworkStream, host: str, port: int, timeout: float | None
    ) -> httpcore2.NetworkStream:
        """Ask the proxy at the end of `stream` for a tunnel. A failure is a ConnectError, since nothing was sent."""
        target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        url = httpcore2.URL(scheme="http", host=self.address[0], port=self.address[1], target=target)
        headers = [("Host", target), *([("Proxy-Authorization", f"Basic {self.login}")] if self.login else [])]
        request = httpcore2.Request("CONNECT", url, headers=headers, extensions={"timeout": {"read": timeout}})
        try:
            response = httpcore2.HTTP11Connection(url.origin, stream).handle_request(request)
        except (httpcore2.NetworkError, httpcore2.ProtocolError, httpcore2.TimeoutException) as error:
            problem = f"did not answer: {error}"
        else:
            if 200 <= response.status < 300:
                return stream
            problem = f"answered {response.status} to a tunnel to {target}"
        stream.close()
        raise httpcore2.ConnectError(f"the operator's outbound proxy {problem}")


def get_proxy(host: str) -> Proxy | None:
    """Return the proxy for a host, or None to connect directly."""
    if not settings.RETINUE_OUTBOUND_PROXY:
        return None
    is_direct = any(_is_covered(host.lower(), entry) for entry in settings.RETINUE_NO_PROXY)
    return None if is_direct else parse_proxy(settings.RETINUE_OUTBOUND_PROXY)


def _is_covered(host: str, entry: str) -> bool:
    try:
        return ip_address(host) in ip_network(entry, strict=False)
    except ValueError:
        return f".{host}".endswith(f".{entry}")


@lru_cache(maxsize=4)
def parse_proxy(text: str) -> Proxy:
    """Raise ValueError unless the text is a proxy's URL. The error never quotes the text, which may hold a password."""
    try:
        url = urlsplit(text)
        if url.scheme == "http" and url.hostname and url.path in ("", "/") and not (url.query or url.fragment):
            pair = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
            login = base64.b64encode(pair.encode()).decode() if url.username else None
            return Proxy((url.hostname, url.port or 80), login)
    except ValueError:
        pass
    raise ValueError(
        "RETINUE_OUTBOUND_PROXY must be a URL such as http://proxy:3128 or http://USER:PASSWORD@proxy:3128. "
        "Percent-encode any punctuation in the password."
    )
