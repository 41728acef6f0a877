"""Opens a page that a person linked, if the config allows it and the page is on the public internet.

The host is resolved once for each request, and the connection is made to the address that was checked, so that a name
cannot change its answer in between. No proxy, cookie or token is used.
"""

import re
import socket
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import ip_address, ip_network
from pathlib import PurePosixPath
from ssl import SSLContext

from httpx2 import URL, AsyncClient, InvalidURL, Request

from roundtable.config.schema import Links
from roundtable.evidence.fetch import FAILURES, fetch, kind_of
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
NOT_TRUSTED = "could not read: the site's certificate is not trusted; attach it as a PDF"

_HEADERS = {"User-Agent": "Roundtable", "Accept": "text/html, application/pdf, */*;q=0.5"}
_HEADERS |= {"Accept-Encoding": "identity", "Connection": "close"}
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/csv": ".csv", "message/rfc822": ".eml"}
_GLOBAL_V6 = ip_network("2000::/3")
_NOT_PUBLIC = [  # tunnels to IPv4, ranges that some versions of Python call global, and Azure's own service
    ip_network(each)
    for each in ("2001::/23", "2002::/16", "3fff::/20", "192.0.0.0/24", "192.88.99.0/24", "168.63.129.16")
]


def is_public(address: str) -> bool:
    ip = ip_address(address)
    special = ip.is_multicast or any(ip in network for network in _NOT_PUBLIC)
    return ip.is_global and not special and (ip.version == 4 or ip in _GLOBAL_V6)


def target_of(url: str, links: Links) -> URL:
    """Where a URL leads, if the config allows going there. A listed domain includes its subdomains."""
    if links == "off":
        raise Unreadable(OFF)
    try:
        target = URL(url)
        host = target.raw_host.decode().removesuffix(".")
    except (InvalidURL, ValueError):
        raise Unreadable(NOT_PUBLIC) from None
    is_odd = target.userinfo or not re.fullmatch(r"[\w.:-]+", host) or (target.port or 0) not in range(65_536)
    if target.scheme not in ("http", "https") or is_odd:
        raise Unreadable(NOT_PUBLIC)
    if links != "public" and not any(f".{host}".endswith(f".{domain}") for domain in links):
        raise Unreadable(NOT_LISTED)
    return target.copy_with(host=host)


def _resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class Web:
    links: Links = "off"
    resolve: Callable[[str], list[str]] = _resolve
    may_reach: Callable[[str], bool] = is_public
    tls: Callable[[], SSLContext] = certificates

    def open(self, url: str) -> tuple[bytes, str]:
        """The page, and a suffix that tells its kind."""
        client = AsyncClient(verify=self.tls(), trust_env=False, timeout=None)
        try:
            response, data = fetch(url, self._route, client, MAX_BYTES, SECONDS)
        except socket.gaierror:
            raise Unreadable("could not read: no such site was found; check the link") from None
        except FAILURES as error:
            raise Unreadable(NOT_TRUSTED if "certificate" in str(error).lower() else NO_ANSWER) from None
        if response.status_code in (401, 403, 429):
            raise Unreadable(SIGN_IN)
        if response.status_code != 200:
            raise Unreadable(f"could not read: the site answered {response.status_code}; check the link")
        if (kind := kind_of(response)).startswith("text/") and response.charset_encoding:
            data = as_utf8(data, response.charset_encoding)
        return data, _SUFFIXES.get(kind, PurePosixPath(response.url.path).suffix.lower())

    def _route(self, url: str) -> list[Request]:
        target = target_of(url, self.links)
        addresses = self.resolve(host := target.raw_host.decode())
        if not addresses or not all(map(self.may_reach, addresses)):
            raise Unreadable(NOT_PUBLIC)
        headers = {"Host": target.netloc.decode(), **_HEADERS}
        return [
            Request("GET", target.copy_with(host=address), headers=headers, extensions={"sni_hostname": host})
            for address in sorted(addresses, key=lambda each: ":" in each)  # IPv6 is the likelier to have no route
        ]
