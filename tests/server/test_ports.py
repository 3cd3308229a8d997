import socket
from pathlib import Path

import pytest

from retinue.server.ports import LOOPBACK, find_free_port

OUTGOING_PORTS = Path("/proc/sys/net/ipv4/ip_local_port_range")


@pytest.mark.skipif(not OUTGOING_PORTS.exists(), reason="Only Linux says here which ports its kernel hands out.")
def test_no_outgoing_connection_can_take_a_chosen_port():
    lowest, highest = map(int, OUTGOING_PORTS.read_text().split())
    if lowest < 32_768:
        pytest.skip("This kernel is set to hand out more ports than usual.")
    assert not any(lowest <= find_free_port() <= highest for _ in range(50))


def test_servers_that_have_yet_to_listen_get_different_ports():
    assert len({find_free_port() for _ in range(500)}) == 500


def test_a_preferred_port_is_chosen_unless_it_is_busy():
    preferred = find_free_port()
    assert find_free_port(preferred) == preferred
    with socket.create_server((LOOPBACK, preferred)):
        assert find_free_port(preferred) != preferred
