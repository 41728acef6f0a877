"""The guard on links. No name is looked up, and only servers started here are contacted."""

import socket
import ssl
from datetime import UTC, datetime, timedelta
from threading import Event, Thread

import pytest
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from roundtable.evidence import links
from roundtable.evidence.links import NOT_LISTED, NOT_PUBLIC, OFF, Web, is_public, target_of
from roundtable.evidence.readers.limits import Unreadable
from roundtable.sandbox.server import Server

HERE = "127.0.0.1"


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192"  # noqa: SIM905
    " 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00:ec2::254 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1"
    " 64:ff9b::a00:1 2002:a00:1:: 2001::1".split(),
)
def test_an_address_that_is_not_public(address):
    assert not is_public(address)


def test_public_addresses():
    assert all(map(is_public, ["93.184.215.14", "172.32.0.1", "2606:2800:21f::1"]))


@pytest.mark.parametrize(
    ("url", "allowed", "outcome"),
    [
        ("https://a.example/p", "off", OFF),
        ("https://Docs.A.example./größe?q=a b#top", ("a.example",), "docs.a.example/gr%C3%B6%C3%9Fe?q=a%20b"),
        ("http://bücher.example:81", "public", "xn--bcher-kva.example:81/"),
        ("https://nota.example/", ("a.example",), NOT_LISTED),
        ("https://a.example.b.example/", ("a.example",), NOT_LISTED),
        ("https://a.example@b.example/", "public", NOT_PUBLIC),
        ("https://b.example\\.a.example/", ("a.example",), NOT_PUBLIC),
        ("file:///notes.txt", "public", NOT_PUBLIC),
        ("ftp://a.example/", "public", NOT_PUBLIC),
        ("http://[::1/", "public", NOT_PUBLIC),
        ("http://a.example:99999/", "public", NOT_PUBLIC),
        ("http://a.example:-1/", "public", NOT_PUBLIC),
    ],
)
def test_where_a_url_leads(url, allowed, outcome):
    target = outcome_of(lambda: target_of(url, allowed))
    assert outcome == (target if isinstance(target, str) else (target.netloc + target.raw_path).decode())


def outcome_of(act):
    try:
        return act()
    except Unreadable as problem:
        return str(problem)


@pytest.fixture
def site():
    async def answer(request):
        server.visits.append(request)
        if request.path == "/go":
            response = web.Response(status=302, headers={"Location": request.query.get("to", "/go")})
            response.set_cookie("visitor", "1")
            return response
        if request.path == "/endless":
            response = web.Response(body=b"x" * 2000)
            response.enable_chunked_encoding()
            return response
        status = int(request.query.get("status", 200))
        return web.Response(status=status, text="Цена 30", content_type="text/html", charset="koi8-r")

    app = web.Application()
    app.router.add_get("/{path:.*}", answer)
    with Server(app, 0) as server:
        server.visits, server.at = [], server.url.replace(HERE, "shop.example")
        yield server


def here(allowed="public", **more):
    """Every name leads to this machine, which passes for a public one."""
    return Web(allowed, **{"resolve": lambda host: [HERE], "may_reach": lambda address: address == HERE} | more)


def test_a_page_comes_from_the_address_that_was_checked_with_no_cookie_or_token(site):
    asked = []
    page = here(resolve=lambda host: asked.append(host) or [HERE]).open(f"{site.at}/go?to=/prices.php")
    assert page == ("Цена 30".encode(), ".html")
    assert asked == ["shop.example"] * 2
    assert site.visits[1].host == site.at.removeprefix("http://")
    assert {*site.visits[1].headers} == {"Host", "Accept", "Accept-Encoding", "User-Agent", "Connection"}


def test_this_machine_is_refused_by_default(site):
    assert outcome_of(lambda: Web("public").open(site.url)) == NOT_PUBLIC
    assert outcome_of(lambda: Web("public", resolve=lambda host: [HERE]).open(site.at)) == NOT_PUBLIC
    assert site.visits == []


def test_each_redirect_is_checked_again(site):
    verdicts = iter([True, False])
    assert outcome_of(lambda: here(may_reach=lambda address: next(verdicts)).open(f"{site.at}/go?to=/a")) == NOT_PUBLIC
    away = site.at.replace("shop", "other")
    assert outcome_of(lambda: here(("shop.example",)).open(f"{site.at}/go?to={away}")) == NOT_LISTED
    assert [visit.path for visit in site.visits] == ["/go", "/go"]


def test_the_next_address_is_tried_if_one_does_not_answer(site):
    two = here(resolve=lambda host: ["127.0.0.2", HERE], may_reach=lambda address: address.startswith("127."))
    assert two.open(site.at)[1] == ".html"


def test_one_refused_address_among_several_refuses_the_host(site):
    verdicts = iter([True, False])
    mixed = here(resolve=lambda host: [HERE, HERE], may_reach=lambda address: next(verdicts))
    assert (outcome_of(lambda: mixed.open(site.at)), site.visits) == (NOT_PUBLIC, [])


@pytest.mark.parametrize(
    ("path", "reason"),
    [("/go", "too often"), ("/endless", "too large"), ("/?status=403", "sign-in"), ("/?status=404", "answered 404")],
)
def test_a_link_that_fails_says_why(site, path, reason, monkeypatch):
    monkeypatch.setattr(links, "MAX_BYTES", 1000)
    assert reason in outcome_of(lambda: here().open(site.at + path))


@pytest.fixture
def serve_once():
    done = Event()

    def run(talk):
        try:
            with listener.accept()[0] as connection:
                talk(connection, done)
        except OSError:  # the client hung up
            pass

    def start(talk):
        Thread(target=run, args=(talk,), daemon=True).start()
        return listener.getsockname()[1]

    with socket.create_server((HERE, 0)) as listener:
        yield start
        done.set()


def test_a_page_that_says_it_is_too_large_is_not_waited_for(serve_once):
    def announce(connection, done):
        connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 900000000\r\n\r\n")
        done.wait()

    assert "too large" in outcome_of(lambda: here().open(f"http://shop.example:{serve_once(announce)}"))


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nSlow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_site_that_never_ends_is_cut_off(serve_once, start, monkeypatch):
    def drip(connection, done):
        connection.sendall(start)
        while not done.wait(0.02):
            connection.sendall(b"x")

    monkeypatch.setattr(links, "SECONDS", 0.3)
    assert outcome_of(lambda: here().open(f"http://shop.example:{serve_once(drip)}")) == links.NO_ANSWER


@pytest.mark.parametrize(("host", "outcome"), [("shop.example", "Hello"), ("other.example", "certificate")])
def test_the_certificate_must_be_that_of_the_name_in_the_link(serve_once, tmp_path, host, outcome):
    key, name, now = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=shop"), datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("shop.example")]), False)
    pem, path = serialization.Encoding.PEM, tmp_path / "shop.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + certificate.sign(key, None).public_bytes(pem))
    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    server.load_cert_chain(path)
    client.load_verify_locations(path)

    def greet(connection, done):
        with server.wrap_socket(connection, server_side=True) as secure:
            secure.recv(4096)
            secure.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nHello")

    url = f"https://{host}:{serve_once(greet)}"
    assert outcome in outcome_of(lambda: here(tls=lambda: client).open(url)[0].decode())
