"""Opens a page that a person linked, if the config allows it and the page is on the public internet.

The host is resolved once for each request, and the connection is made to the address that was checked, so that a name
cannot change its answer in between. No proxy, cookie or token is used.
"""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse
from ipaddress import ip_address, ip_network
from pathlib import PurePosixPath
from ssl import SSLContext, SSLError
from threading import Timer
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from roundtable.config.schema import Links
from roundtable.evidence.download import REDIRECTS, body_of
from roundtable.evidence.readers.encoding import as_utf8
from roundtable.evidence.readers.limits import MB, Unreadable
from roundtable.web import certificates

MAX_BYTES = 20 * MB
SECONDS = 20  # for a link and all its redirects

OFF = "an outside link, not opened; attach the file, or have an admin set “links: public” in config.yaml"
NOT_LISTED = "not on a site listed under “links” in config.yaml; attach the file or paste its text"
NOT_PUBLIC = "not a public web address; attach the file or paste its text"
SIGN_IN = "needs a sign-in, or turns programs away; attach it as a PDF"
NO_ANSWER = "could not read: the site did not answer in time; attach it as a PDF"

_PORTS = {"http": 80, "https": 443}
_HEADERS = {"User-Agent": "Roundtable", "Accept": "text/html, application/pdf, */*;q=0.5", "Connection": "close"}
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/csv": ".csv", "message/rfc822": ".eml"}
_GLOBAL_V6 = ip_network("2000::/3")
_NOT_PUBLIC = [  # tunnels to IPv4, ranges that some versions of Python call global, and Azure's own service
    ip_network(each)
    for each in ("2001::/23", "2002::/16", "3fff::/20", "192.0.0.0/24", "192.88.99.0/24", "168.63.129.16")
]


class Page(NamedTuple):
    data: bytes
    suffix: str  # which tells its kind


class Target(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str  # with the query


def is_public(address: str) -> bool:
    ip = ip_address(address)
    special = ip.is_multicast or any(ip in network for network in _NOT_PUBLIC)
    return ip.is_global and not special and (ip.version == 4 or ip in _GLOBAL_V6)


def target_of(url: str, links: Links) -> Target:
    """Where a URL leads, if the config allows going there. A listed domain includes its subdomains."""
    if links == "off":
        raise Unreadable(OFF)
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode().removesuffix("."), parts.port
    except ValueError:
        raise Unreadable(NOT_PUBLIC) from None
    if parts.scheme not in _PORTS or "@" in parts.netloc or not host or set(host) & set("\\% \0"):
        raise Unreadable(NOT_PUBLIC)
    if links != "public" and not any(f".{host}".endswith(f".{domain}") for domain in links):
        raise Unreadable(NOT_LISTED)
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return Target(parts.scheme, host, port or _PORTS[parts.scheme], quote(path, "%/?:@!$&'()*+,;=", errors="replace"))


def _resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class Web:
    links: Links = "off"
    resolve: Callable[[str], list[str]] = _resolve
    may_reach: Callable[[str], bool] = is_public
    tls: Callable[[], SSLContext] = certificates

    def open(self, url: str) -> Page:
        deadline = time.monotonic() + SECONDS
        try:
            for _ in range(REDIRECTS):
                target = target_of(url, self.links)
                with self._get(target, deadline) as response:
                    if response.status not in (301, 302, 303, 307, 308):
                        return _page(target, response, deadline)
                    url = urljoin(url, response.headers.get("Location", ""))
        except socket.gaierror:
            raise Unreadable("could not read: no such site was found; check the link") from None
        except (OSError, HTTPException, ValueError) as error:
            insecure = isinstance(error, SSLError) and time.monotonic() < deadline
            problem = "could not read: the site's certificate is not trusted; attach it as a PDF"
            raise Unreadable(problem if insecure else NO_ANSWER) from None
        raise Unreadable("could not read: it redirects too often; attach it as a PDF")

    @contextmanager
    def _get(self, target: Target, deadline: float) -> Iterator[HTTPResponse]:
        addresses = self.resolve(target.host)
        if not addresses or not all(map(self.may_reach, addresses)):
            raise Unreadable(NOT_PUBLIC)
        plain = _connect(addresses, target.port, deadline)
        with plain, _cut_off(plain, deadline), closing(HTTPConnection(target.host, target.port)) as connection:
            secure = target.scheme == "https"
            connection.default_port = _PORTS[target.scheme]
            connection.sock = self.tls().wrap_socket(plain, server_hostname=target.host) if secure else plain
            connection.request("GET", target.path, headers=_HEADERS)
            with connection.getresponse() as response:
                yield response


def _connect(addresses: list[str], port: int, deadline: float) -> socket.socket:
    for address in sorted(addresses, key=lambda each: ":" in each):  # IPv6 is the likelier to have no route
        if (left := deadline - time.monotonic()) > 0:
            with suppress(OSError):
                return socket.create_connection((address, port), left)
    raise TimeoutError


@contextmanager
def _cut_off(connection: socket.socket, deadline: float) -> Iterator[None]:
    """A timeout alone would let a site that sends a byte at a time go on for ever."""

    def cut() -> None:
        with suppress(OSError):
            twin.shutdown(socket.SHUT_RDWR)

    with connection.dup() as twin:  # TLS takes the original over
        timer = Timer(deadline - time.monotonic(), cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def _page(target: Target, response: HTTPResponse, deadline: float) -> Page:
    if response.status in (401, 403, 429):
        raise Unreadable(SIGN_IN)
    if response.status != 200:
        raise Unreadable(f"could not read: the site answered {response.status}; check the link")
    data = body_of(response, MAX_BYTES, deadline)
    if (charset := response.headers.get_content_charset()) and response.headers.get_content_maintype() == "text":
        data = as_utf8(data, charset)
    named = PurePosixPath(target.path.partition("?")[0]).suffix.lower()
    return Page(data, _SUFFIXES.get(response.headers.get_content_type(), named))
