import httpx2

# Made once, because loading the trusted certificates takes longer than most requests.
TLS = httpx2.create_ssl_context()


def get(url, **options):
    """On a connection of its own, so that it can follow a server through a restart."""
    return httpx2.get(url, trust_env=False, verify=TLS, **options)
