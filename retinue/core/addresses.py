"""Decides which URLs and IP addresses a tenant may have Retinue connect to."""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import httpx2
from django.conf import settings

Address = IPv4Address | IPv6Address
Networks = tuple[IPv4Network | IPv6Network, ...]

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")


def list_allowed_networks(tenant_networks: Iterable[str]) -> Networks:
    return _parse_networks(*settings.RETINUE_ALLOWED_NETWORKS, *tenant_networks)


@lru_cache(maxsize=1024)
def _parse_networks(*cidrs: str) -> Networks:
    return tuple(map(ip_network, cidrs))


def is_permitted(address: Address, allowed: Networks) -> bool:
    if isinstance(address, IPv6Address):
        address = _extract_ipv4(address) or address
    if any(address in network for network in allowed):
        return True
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast


def explain_refused_address(host: str) -> str:
    return (
        f"{host} is a private or local address. The operator can allow its network with "
        "RETINUE_ALLOWED_NETWORKS, or for one tenant with `allowed_networks` in PATCH /v1/tenants/{id}."
    )


def parse_url(text: str) -> httpx2.URL:
    """Parse a plain web address, or raise ValueError."""
    try:
        url = httpx2.URL(text)
        host = url.host
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise ValueError(f"This is not a valid URL: {error}") from error
    if url.scheme not in ("http", "https") or not host:
        raise ValueError("The URL must start with https:// or http:// and name a host.")
    if url.userinfo:
        raise ValueError("The URL must not hold a user name or password. Store it as a credential.")
    if url.port is not None and not 0 < url.port < 65536:
        raise ValueError("The URL's port must be between 1 and 65535.")
    if "#" in text:
        raise ValueError("The URL must not have a #fragment.")
    return url


def get_origin(url: httpx2.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def check_destination(url: httpx2.URL, allowed: Networks) -> None:
    """Raise ValueError early for a literal address that is not allowed. Host names are checked when connecting."""
    hosts = ("127.0.0.1", "::1") if url.host == "localhost" else (url.host,)
    try:
        candidates = [ip_address(host) for host in hosts]
    except ValueError:
        return
    if not any(is_permitted(address, allowed) for address in candidates):
        raise ValueError(explain_refused_address(url.host))


def _extract_ipv4(address: IPv6Address) -> IPv4Address | None:
    if address in _NAT64:
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour
