"""The operator's outbound proxy. It joins every tunnel to loopback, whatever host it is asked for."""

import base64
from urllib.parse import urlsplit

import httpx2
import pytest

from retinue.core import outbound, outbound_proxy
from retinue.demo.fake_model import calls
from tests.support.cast import REVIEWED_WRITE
from tests.support.providers import Vertex
from tests.support.proxy import TunnelProxy

PUBLIC, PRIVATE = "93.184.216.34", "10.0.0.7"


@pytest.fixture
def proxy(settings, behind_tls):
    with TunnelProxy() as proxy:
        settings.RETINUE_OUTBOUND_PROXY = proxy.url.replace("//", "//retinue:p%40ss@")
        yield proxy


@pytest.fixture
def resolves_to(monkeypatch):
    def resolves_to(*addresses):
        monkeypatch.setattr(outbound, "resolve", lambda host, _: [host] if host == "127.0.0.1" else list(addresses))

    return resolves_to


def fetch(url):
    with outbound.client((), seconds=30, max_bytes=1000, reuse=False) as client:
        return client.get(url)


def test_models_tokens_and_tools_go_through_the_proxy(acme, proxy, service, worker, behind_tls, settings):
    settings.RETINUE_PROXY_RESOLVES_NAMES = True
    with Vertex() as cloud:
        model_url = behind_tls(cloud, "known-only-to-the-proxy.example")
        cloud.register(acme, base_url=model_url)
        acme.agent(acme.tool(service.url), provider="cloud")
        cloud.will(calls("act"))
        run = acme.start()
        worker.drain()
    assert (run["status"], run.call_statuses()) == ("completed", ["succeeded"])
    assert set(proxy.targets) == {urlsplit(url).netloc for url in (cloud.url, model_url, service.url)}
    assert f"Proxy-Authorization: Basic {base64.b64encode(b'retinue:p@ss').decode()}" in proxy.requests[0]
    assert service.received[0].headers["Proxy-Authorization"] is None


def test_without_tls_the_proxy_gets_the_address_that_was_checked(proxy, service, resolves_to):
    with pytest.raises(httpx2.ConnectError, match="does not resolve"):
        fetch(f"http://shop.example:{service.port}")
    resolves_to(PRIVATE, PUBLIC)
    fetch(f"http://shop.example:{service.port}")
    assert proxy.targets == [f"{PUBLIC}:{service.port}"]
    assert service.received[0].headers["Host"] == f"shop.example:{service.port}"


def test_the_guard_holds_behind_the_proxy(proxy, service, resolves_to, behind_tls):
    url = behind_tls(service, "intranet.example").replace("intranet", "rebound")
    with pytest.raises(httpx2.ConnectError, match="RETINUE_PROXY_RESOLVES_NAMES"):
        fetch(url)
    for addresses in ([PRIVATE], [PUBLIC, PRIVATE]):
        resolves_to(*addresses)
        with pytest.raises(outbound.AddressRefused):
            fetch(url)
    assert proxy.requests == []
    resolves_to(PUBLIC)
    with pytest.raises(httpx2.ConnectError, match="certificate"):
        fetch(url)
    assert service.received == []


def test_a_write_that_the_proxy_refuses_is_known_not_to_have_happened(acme, proxy, service, plays, worker, settings):
    acme.agent(acme.tool(service.url.replace("127.0.0.1", "localhost"), kind=REVIEWED_WRITE))
    settings.RETINUE_NO_PROXY, proxy.status = ["127.0.0.1"], 407
    run = plays(calls("act"))
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain_through_retries()
    [call] = run.calls()
    assert (run["status"], call["status"], call["may_have_executed"]) == ("completed", "failed", False)
    assert ("outbound proxy answered 407" in str(call), "p@ss" in str(run.events())) == (True, False)


def test_no_proxy_covers_subdomains_and_networks(proxy, settings):
    settings.RETINUE_NO_PROXY = ["corp.example", "10.1.0.0/16"]
    hosts = ("corp.example", "LLM.corp.example", "notcorp.example", "10.1.2.3", "10.2.0.1")
    assert [outbound_proxy.get_proxy(host) is None for host in hosts] == [True, True, False, True, False]


@pytest.mark.parametrize(
    "url", ["proxy:3128", "socks5://proxy", "http://user:secret@proxy:port", "http://user:p@secret/w@proxy"]
)
def test_a_wrong_proxy_url_is_refused_without_being_quoted(url):
    with pytest.raises(ValueError, match=r"^RETINUE_OUTBOUND_PROXY must be a URL such as") as raised:
        outbound_proxy.parse_proxy(url)
    assert "secret" not in str(raised.value)
