"""The address guard, with a stub resolver and a mock network: nothing here opens a socket off loopback."""

import time
from ipaddress import ip_address, ip_network

import httpcore2
import httpx2
import pytest

from retinue.core import outbound
from retinue.core.addresses import is_permitted
from retinue.demo.fake_model import calls
from retinue.demo.loopback import Response

PUBLIC, PRIVATE = "93.184.216.34", "10.0.0.7"
LOOPBACK = (ip_network("127.0.0.1/32"),)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"),
        *("255.255.255.255", "::", "::1", "fe80::1", "fc00::1", "fec0::1", "ff0e::1", "2001::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1", "2002:a00:1::"),
    ],
)
def test_private_and_local_addresses_are_refused_in_every_spelling(address):
    assert not is_permitted(ip_address(address), ())


def test_public_and_allowed_addresses_are_permitted():
    assert all(is_permitted(ip_address(address), ()) for address in (PUBLIC, "2606:4700::1", f"64:ff9b::{PUBLIC}"))
    allowed = (ip_network("10.0.0.0/24"),)
    assert [is_permitted(ip_address(address), allowed) for address in (PRIVATE, "10.0.1.7")] == [True, False]


@pytest.fixture
def connected(monkeypatch):
    """The addresses that the client chose. Each connection is a mock that answers 204."""
    addresses = []

    def connect(address, port, timeout):
        addresses.append(address)
        return httpcore2.MockStream([b"HTTP/1.1 204 No Content\r\n\r\n"])

    monkeypatch.setattr(outbound, "connect", connect)
    return addresses


def fetch(url, allowed=(), seconds=30, **options):
    with outbound.client(allowed, seconds=seconds, max_bytes=1000, **options) as client:
        return client.get(url)


def test_the_address_that_was_checked_is_the_one_connected_to(monkeypatch, connected):
    answers = iter([[PRIVATE, PUBLIC], [PRIVATE]])
    monkeypatch.setattr(outbound, "resolve", lambda host, port: next(answers))
    assert fetch("http://rebinding.example", reuse=False).status_code == 204
    with pytest.raises(outbound.AddressRefused, match="RETINUE_ALLOWED_NETWORKS"):
        fetch("http://rebinding.example", reuse=False)
    assert connected == [PUBLIC]


def test_a_kept_connection_is_not_lent_to_a_tenant_that_may_not_open_it(service):
    assert fetch(service.url, LOOPBACK).status_code == 200
    with pytest.raises(outbound.AddressRefused):
        fetch(service.url)
    assert len(service.received) == 1


def test_a_slow_drip_cannot_outlast_the_deadline(service):
    def drip():
        for _ in range(600):
            time.sleep(0.05)
            yield b"x"

    service.reply = lambda request: Response(200, drip())
    with pytest.raises(httpx2.ReadTimeout):
        fetch(service.url, LOOPBACK, seconds=0.4)


def test_the_operators_word_counts_when_a_call_is_sent(acme, operator, model, service, worker, settings):
    acme.agent(acme.tool(service.url))
    operator.patch(f"/tenants/{acme.id}", allowed_networks=[])
    run = acme.start()
    worker.drain_through_retries()
    assert (run["stop_reason"], model.requests) == ("provider_error", [])
    assert "private or local address" in run["stop_detail"]

    settings.RETINUE_ALLOWED_NETWORKS = ["127.0.0.0/8"]
    model.will(calls("act"))
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert (run["status"], len(service.received)) == ("completed", 1)


def test_a_name_that_leads_to_a_private_address_fails_the_call(acme, model, worker, monkeypatch):
    monkeypatch.setattr(outbound, "resolve", lambda host, port: [PRIVATE if host == "inner.example" else host])
    acme.agent(acme.tool("http://inner.example/"))
    model.will(calls("act"))
    run = acme.start()
    worker.drain()
    assert (run.call_statuses(), "private or local address" in model.told()) == (["failed"], True)
