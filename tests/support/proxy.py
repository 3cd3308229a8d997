"""A TCP proxy on loopback, in front of one of the test's own servers."""

import selectors
import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy:
    def __init__(self, url, tls=None):
        """With `tls`, an SSL context, it speaks TLS to its clients."""
        parts = urlsplit(url)
        self._target, self._tls, self._sockets, self._silenced = (parts.hostname, parts.port), tls, [], set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{parts.port}/", f":{self._listener.getsockname()[1]}/")
        self.received = b""

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for one in [self._listener, *self._sockets]:
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()

    def go_silent(self):
        """The connections that are open go on acknowledging, and forward nothing. New ones work."""
        self._silenced = set(self._sockets)

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client):
        with suppress(OSError):
            client = self._tls.wrap_socket(client, server_side=True) if self._tls else client
            server = socket.create_connection(self._target)
            self._sockets += [client, server]
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._relay({client: server, server: client}, client)

    def _relay(self, peer_of, client):
        with selectors.DefaultSelector() as selector:
            for end in peer_of:
                selector.register(end, selectors.EVENT_READ)
            while True:
                for key, _ in selector.select():
                    data, is_silenced = key.fileobj.recv(2**16), client in self._silenced
                    if not data:
                        return None if is_silenced else peer_of[key.fileobj].shutdown(socket.SHUT_RDWR)
                    if self._tls and key.fileobj is client:
                        self.received += data
                    if not is_silenced:
                        peer_of[key.fileobj].sendall(data)
