"""Downloads from links that a third party supplied, so none may reach into the user's network."""

import ipaddress
import socket
import time
import urllib.request
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

import httpx

from chembase.errors import InputError
from goldsets.pdf.reader import check_content

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_MOST_REDIRECTS = 10
_BOUNDED_ENCODINGS = ("", "identity", "none", "utf-8", "gzip", "deflate")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class NotFetched(Exception):
    """A download that failed. It says why, in words that follow the link."""


class NoResponse(NotFetched):
    """A download that got no response. Another try may get one."""


def is_public(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        carried = address.ipv4_mapped or address.sixtofour
        if address in _NAT64:
            carried = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        if carried:
            return is_public(carried)
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


def addresses_of(host: str) -> list[Address]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(ipaddress.ip_address(entry[4][0]) for entry in found))


class GuardedTransport(httpx.BaseTransport):
    """An HTTP transport that refuses addresses in the user's own network.

    Connects to the very address that it has checked, so a name cannot change in between.
    """

    def __init__(self, trusted: Collection[Address] = ()) -> None:
        self._trusted = trusted
        # Two sites on one address must not share a connection, which is verified for one name.
        self._direct = httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))
        self._proxied: dict[str, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url, host = request.url, request.url.raw_host.decode()
        if url.scheme not in ("http", "https") or not host:
            raise NotFetched("is no http(s) link")
        found = addresses_of(host)
        allowed = [address for address in found if is_public(address) or address in self._trusted]
        if found and not allowed:
            raise NotFetched("leads to a private address")
        proxy = urllib.request.getproxies().get(url.scheme)
        if proxy and all(map(is_public, found)) and not urllib.request.proxy_bypass(host):
            if proxy not in self._proxied:
                address = proxy if "://" in proxy else f"http://{proxy}"
                self._proxied[proxy] = httpx.HTTPTransport(proxy=address)
            return self._proxied[proxy].handle_request(request)
        failure: Exception = NotFetched("names a host that cannot be found")
        for each in allowed:
            pinned = httpx.Request(
                request.method,
                url.copy_with(host=str(each)),
                headers=request.headers,
                extensions={**request.extensions, "sni_hostname": host},
            )
            try:
                return self._direct.handle_request(pinned)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                failure = error
        raise failure

    def close(self) -> None:
        for transport in (self._direct, *self._proxied.values()):
            transport.close()


class Downloader:
    """An HTTP client for links that a third party supplied."""

    def __init__(self, trusted: Collection[Address] = (), timeout: float = 120) -> None:
        self._timeout = timeout
        self._client = httpx.Client(
            transport=GuardedTransport(trusted),
            headers={"User-Agent": "chemprompt", "Accept-Encoding": "identity"},
            timeout=min(timeout, 30),
        )

    def close(self) -> None:
        self._client.close()

    def get(self, url: str, most_bytes: int) -> tuple[httpx.Response, bytes]:
        """The last response after any redirects, and its body."""
        deadline = time.monotonic() + self._timeout
        try:
            request = self._client.build_request("GET", url)
            for _ in range(_MOST_REDIRECTS):
                # Not httpx's own following, which reads a redirect's body however long it is.
                with closing(self._client.send(request, stream=True)) as response:
                    if not response.next_request:
                        return response, _body(response, most_bytes, deadline)
                    request = response.next_request
        except httpx.TimeoutException:
            raise NoResponse("took too long") from None
        except (httpx.InvalidURL, ValueError):
            raise NotFetched("is no http(s) link") from None
        except httpx.HTTPError as error:
            raise NoResponse(f"could not be read ({type(error).__name__})") from None
        raise NotFetched("redirects without end")

    def pdf(self, url: str, most_bytes: int) -> bytes:
        response, content = self.get(url, most_bytes)
        if response.status_code != httpx.codes.OK:
            raise NotFetched(f"answered HTTP {response.status_code}")
        start, mark, _ = content[:1024].partition(b"%PDF-")
        if not mark or b"<" in start:
            raise NotFetched("is a web page, not a PDF")
        if b"%%EOF" not in content[-65536:]:
            raise NotFetched("is a damaged PDF (cut short)")
        try:
            check_content(content, Path("is refused"))
        except InputError as error:
            raise NotFetched(error.cause.rstrip(".")) from None
        return content


def _body(response: httpx.Response, most_bytes: int, deadline: float) -> bytes:
    too_large = NotFetched(f"is larger than {most_bytes / 1e6:g} MB")
    announced, content = response.headers.get("Content-Length", ""), bytearray()
    if announced.isdecimal() and int(announced) > most_bytes:
        raise too_large
    # One layer of these unpacks a chunk a thousandfold at most. Layers multiply.
    if response.headers.get("Content-Encoding", "").lower().strip() not in _BOUNDED_ENCODINGS:
        raise NotFetched("is packed in a way that was not asked for")
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > most_bytes:
            raise too_large
        if time.monotonic() > deadline:
            raise NotFetched("took too long")
    return bytes(content)
