"""Fetching a cited page. Anyone may have typed its URL, so private addresses are refused."""

import asyncio
import socket
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import httpx2

from annotation.evidence.addresses import is_allowed
from annotation.evidence.pages import page_text
from benchwright import __version__
from benchwright.notices import Notice

MAX_BYTES = 2 * 2**20
DEADLINE = 10.0
MAX_REDIRECTS = 5
_HEADERS = {"User-Agent": f"benchwright/{__version__}", "Accept-Encoding": "gzip"}
_READABLE = ("text/html", "text/plain", "application/xhtml+xml")


class NotFetched(Exception):
    """The message says why."""


class _Download(NamedTuple):
    body: bytes
    media_type: str
    charset: str | None


def resolve(host: str, port: int) -> list[str]:
    entries = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(socket_address[0]) for *_details, socket_address in entries]


def fetch_text(url: str, private_hosts: Sequence[str]) -> str:
    """The page's text. Raises `NotFetched`. The `private_hosts` may be called too."""
    # Not `asyncio.run`, which would wait past the deadline for a name that does not resolve.
    loop = asyncio.new_event_loop()
    try:
        page = loop.run_until_complete(asyncio.wait_for(_download(url, private_hosts), DEADLINE))
        return page_text(page.body, page.media_type, page.charset)
    except TimeoutError:
        raise NotFetched(
            Notice("No complete answer within %(seconds)s s.", seconds=f"{DEADLINE:g}")
        ) from None
    except socket.gaierror:
        raise NotFetched(Notice("The host's name is unknown.")) from None
    except (httpx2.InvalidURL, ValueError, OverflowError):
        raise NotFetched(Notice("The address is not valid.")) from None
    except (httpx2.HTTPError, OSError, zlib.error) as error:
        raise NotFetched(
            Notice("The connection failed (%(kind)s).", kind=type(error).__name__)
        ) from None
    finally:
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()


async def _download(address: str, private_hosts: Sequence[str]) -> _Download:
    """Follow redirects, and check the address of each hop."""
    url = httpx2.URL(address)
    for _hop in range(MAX_REDIRECTS + 1):
        host = url.raw_host.decode("ascii")
        # The very address that was checked is called, so a second look-up cannot swap it.
        pinned = url.copy_with(host=await _allowed_address(url, host, private_hosts), userinfo=b"")
        async with (
            # A proxy would resolve the name again. Each hop is new, so no cookie passes on.
            httpx2.AsyncClient(trust_env=False, timeout=None, headers=_HEADERS) as client,
            client.stream(
                "GET",
                pinned,
                headers={"Host": url.netloc.decode("ascii")},
                extensions={"sni_hostname": host},
            ) as response,
        ):
            if not response.has_redirect_location:
                return await _read(response)
            url = url.join(response.headers["Location"])
    raise NotFetched(Notice("More than %(most)s redirects.", most=MAX_REDIRECTS))


async def _allowed_address(url: httpx2.URL, host: str, private_hosts: Sequence[str]) -> str:
    if url.scheme not in ("http", "https") or not host:
        raise NotFetched(Notice("Only http and https are fetched."))
    port = url.port or (443 if url.scheme == "https" else 80)
    addresses = await asyncio.to_thread(resolve, host, port)
    if not addresses or not all(is_allowed(host, each, private_hosts) for each in addresses):
        raise NotFetched(
            Notice("%(host)s is a private or loopback address, and is not listed.", host=host)
        )
    # Prefer IPv4: many machines have an IPv6 address and no route to go with it.
    return min(addresses, key=lambda each: ":" in each)


async def _read(response: httpx2.Response) -> _Download:
    if response.status_code != 200:
        raise NotFetched(Notice("The server answered %(status)s.", status=response.status_code))
    media_type = response.headers.get("Content-Type", "text/html").partition(";")[0].strip().lower()
    coding = response.headers.get("Content-Encoding", "identity").lower()
    if media_type not in _READABLE or coding not in ("identity", "gzip"):
        raise NotFetched(Notice("It is neither HTML nor plain text."))
    # Decompressed here, with a limit. The client would decompress a gzip bomb in full.
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
    body = bytearray()
    received = 0
    async for part in response.aiter_raw():
        received += len(part)
        body += unpacker.decompress(part, MAX_BYTES + 1) if coding == "gzip" else part
        if max(received, len(body)) > MAX_BYTES:
            raise NotFetched(Notice("It is larger than %(most)s MB.", most=MAX_BYTES // 2**20))
    return _Download(bytes(body), media_type, response.charset_encoding)
