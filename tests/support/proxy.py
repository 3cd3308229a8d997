"""Proxies on loopback, in front of the test's own servers."""

import selectors
import socket
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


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

    def cut(self):
        """Breaks the connections that are open. New ones work."""
        for one in self._sockets:
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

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
            server = self._connect(client)
            self._sockets += [client, server]
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._relay({client: server, server: client}, client)

    def _connect(self, client):
        return socket.create_connection(self._target)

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


class TunnelProxy(Proxy):
    """A company's HTTP proxy. It keeps each CONNECT request, and joins it to the same port on loopback."""

    def __init__(self):
        super().__init__("http://127.0.0.1:1/")
        self.requests, self.status = [], 200

    @property
    def targets(self):
        return [request.split()[1] for request in self.requests]

    def _connect(self, client):
        self.requests.append(head := client.recv(2**16).decode())
        client.sendall(b"HTTP/1.1 %d Status\r\n\r\n" % self.status)
        if self.status != 200:
            client.close()
            raise ConnectionError
        return socket.create_connection(("127.0.0.1", int(head.split()[1].rpartition(":")[2])))


def tls_for(name, file):
    """A server's context with a self-signed certificate, which is written to `file`."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False).sign(
        key, hashes.SHA256()
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context
