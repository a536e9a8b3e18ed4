"""Every name resolves to this file's own server, and no other address is ever called."""

import gzip
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from annotation.evidence import fetcher
from annotation.evidence.addresses import is_allowed
from annotation.evidence.fetcher import NotFetched, fetch_text
from annotation.evidence.pages import has_quote

PAGE = (
    "<meta charset=gbk><script>hidden()</script><p>铁塔高<b>330</b>米[1]，建于1889年。<p>A &amp; B"
)
LISTED = ["wiki.test"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.headers["Host"].partition(":")[0], self.path))
        status, headers, body = {
            "/page": (200, {}, PAGE.encode("gbk")),
            "/moved": (302, {"Location": "/page"}, b""),
            "/inward": (302, {"Location": self.server.url("/page", "inner.test")}, b""),
            "/to-a-file": (302, {"Location": "file:///nothing"}, b""),
            "/loop": (302, {"Location": "/loop"}, b""),
            "/large": (200, {}, b"x" * (fetcher.MAX_BYTES + 1)),
            "/bomb": (
                200,
                {"Content-Encoding": "gzip"},
                gzip.compress(b"x" * 2 * fetcher.MAX_BYTES),
            ),
            "/zipped": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"Small.")),
            "/picture": (200, {"Content-Type": "image/png"}, b""),
            "/slow": (200, {}, b""),
        }.get(self.path, (404, {}, b""))
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Type": "text/html", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
            while self.path == "/slow" and not self.server.closing.wait(0.05):
                self.wfile.write(b" ")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(monkeypatch):
    def resolve(host, port):
        if host not in ("wiki.test", "inner.test"):
            raise socket.gaierror
        return ["127.0.0.1"]

    monkeypatch.setattr(fetcher, "resolve", resolve)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.closing = [], threading.Event()
        server.url = lambda path, host="wiki.test": f"http://{host}:{server.server_port}{path}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def test_a_page_is_read_after_a_redirect_in_its_own_encoding(site):
    assert fetch_text(site.url("/moved"), LISTED) == "铁塔高330米[1]，建于1889年。\nA & B"
    assert site.seen == [("wiki.test", "/moved"), ("wiki.test", "/page")]
    assert fetch_text(site.url("/zipped"), ["127.0.0.0/8"]) == "Small."


def test_loopback_is_refused_unless_listed_also_after_a_redirect(site):
    for path, listed in (("/page", []), ("/inward", LISTED)):
        with pytest.raises(NotFetched, match="private or loopback"):
            fetch_text(site.url(path), listed)
    assert site.seen == [("wiki.test", "/inward")]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/large", "larger than"),
        ("/bomb", "larger than"),
        ("/slow", "within 1 s"),
        ("/loop", "redirects"),
        ("/to-a-file", "Only http"),
        ("/picture", "neither HTML"),
        ("/gone", "404"),
    ],
)
def test_size_time_and_kind_are_capped(site, monkeypatch, path, cause):
    monkeypatch.setattr(fetcher, "DEADLINE", 1 if path == "/slow" else 60)
    with pytest.raises(NotFetched, match=cause):
        fetch_text(site.url(path), LISTED)


@pytest.mark.parametrize(
    "address",
    [
        *("10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.1", "::1", "fe80::1%eth0", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"),
        "2002:a00:1::",
    ],
)
def test_what_is_not_public(address):
    """Only the rule is asked; nothing is called."""
    assert not is_allowed("wiki.test", address, ["other.test"])
    assert is_allowed("wiki.test", address, LISTED)
    assert is_allowed("wiki.test", "11.0.0.1", [])


def test_a_quote_is_found_whatever_its_punctuation():
    page = "The tower[2] is 3.30 hm tall,\nand was built in 1889."
    assert has_quote(page, "the tower is 3.30 hm tall … built in 1889")
    assert not has_quote(page, "The tower is 330 hm tall")


def test_fetching_is_off_until_an_administrator_allows_it(site, load, cli, cora, root, ann):
    quotes = [("/page", "铁塔高330米"), ("/page", "铁塔高300米"), ("/gone", "铁塔")]
    evidences = [{"url": site.url(path), "quote": quote} for path, quote in quotes]
    (query,) = load(
        {"question": "铁塔多高？", "reference": "铁塔高330米。", "evidences": evidences}
    )
    cli("audit", "p")
    cora.patch("projects/p/policy/", 403, fetch=True)
    cora.page("/p/p/policy/", {"verifiers": 1, "fetch": "on", "private_hosts": "wiki.test"})
    cli("audit", "p")
    root.patch("projects/p/policy/", 400, private_hosts=["http://wiki.test/"])
    root.patch("projects/p/policy/", fetch=True, private_hosts=LISTED)
    cli("audit", "p", "--no-fetch")
    assert site.seen == []
    assert [cli("audit", "p", "--json").json["fetched"] for _run in range(2)] == [1, 0]
    assert sorted(path for _host, path in site.seen) == ["/gone", "/gone", "/page"]
    assert cli("queries", "p").rows[0]["flags"][:2] == ["page-unreachable", "quote-not-found"]
    assert [each["found"] for each in cora.get(f"queries/{query.pk}/evidence/")] == [
        True,
        False,
        None,
    ]
    snapshot = f"/p/p/snapshots/{query.snapshots.get(error='').pk}/"
    ann.page(snapshot, status=403)
    cli("route", "p")
    assert "The quote is on the page" in ann.page(f"/p/p/verify/{ann.next()['id']}/")
    assert "建于1889年" in ann.page(snapshot)
