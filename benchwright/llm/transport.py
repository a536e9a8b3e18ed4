"""One HTTP request to a model's server, directly or through the environment's proxy.

This uses the HTTP client that the `openai` package is built on. That package adds a second to each
start, takes keys and headers from OPENAI_* variables, and retries an empty account.
"""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx2
from socksio import SOCKSError

from benchwright import __version__, proxies
from benchwright.errors import Refused
from benchwright.llm.endpoint import Endpoint
from benchwright.llm.faults import Fault, FaultKind
from benchwright.notices import Notice, quoted

CONNECT_SECONDS = 10
_MAX_BYTES = 32 * 2**20
# How the client words an HTTP or a SOCKS proxy's refusal of a login, or of the lack of one.
_LOGIN_REFUSED = re.compile(r"^407|username/password|no acceptable methods", re.IGNORECASE)


@dataclass(frozen=True)
class ServerResponse:
    status: int
    headers: Mapping[str, str]
    body: bytes


class Transport:
    def __init__(self, endpoint: Endpoint, key: str) -> None:
        self._endpoint = endpoint
        headers = {"User-Agent": f"benchwright/{__version__}"}
        if key:
            headers["Authorization"] = f"Bearer {key}"
        # A proxy is for other hosts.
        is_remote = not proxies.is_loopback(endpoint.url)
        self.proxy: proxies.Proxy | None = None
        if is_remote:
            proxies.require_usable()
            self.proxy = proxies.proxy_for(endpoint.url)
        try:
            self._client = httpx2.AsyncClient(
                headers=headers,
                # A redirect would take the prompt to a host that no administrator named.
                follow_redirects=False,
                # Blank lines from a queue defeat a read timeout, so each call has a deadline.
                timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
                trust_env=is_remote,
            )
        except (httpx2.InvalidURL, ValueError):
            raise Refused(
                Notice(
                    "HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY holds an address that is not "
                    "valid."
                )
            ) from None
        except OSError as error:
            raise Refused(
                Notice(
                    "The certificates in SSL_CERT_FILE cannot be read: %(cause)s.",
                    cause=quoted(str(error.strerror)),
                )
            ) from None

    async def post(self, request: dict[str, Any]) -> ServerResponse:
        """Raises a `Fault` if no whole response arrives."""
        deadline = self._endpoint.deadline
        route = (
            Notice(" through the proxy in %(variable)s", variable=self.proxy.variable)
            if self.proxy
            else ""
        )
        unreachable = Notice("The server cannot be reached%(route)s", route=route)
        handshake = _SocksHandshake()
        try:
            async with asyncio.timeout(deadline), handshake.timeout:
                return await self._exchange(request, handshake)
        except (TimeoutError, SOCKSError):
            if handshake.has_failed:
                raise Fault(
                    FaultKind.BROKEN, unreachable, Notice("It does not answer as SOCKS 5.")
                ) from None
            raise Fault(
                FaultKind.TIMEOUT,
                Notice(
                    "No reply%(route)s within %(deadline)s s", route=route, deadline=f"{deadline:g}"
                ),
            ) from None
        except httpx2.ProxyError as error:
            if _LOGIN_REFUSED.search(str(error)):
                raise Fault(FaultKind.PROXY_LOGIN, unreachable) from None
            raise Fault(FaultKind.BROKEN, unreachable, str(error)) from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise Fault(FaultKind.BROKEN, unreachable, str(error)) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
            raise Fault(
                FaultKind.BROKEN, Notice("The connection%(route)s broke", route=route), str(error)
            ) from None

    async def close(self) -> None:
        await self._client.aclose()

    async def _exchange(
        self, request: dict[str, Any], handshake: "_SocksHandshake"
    ) -> ServerResponse:
        url = f"{self._endpoint.url}/chat/completions"
        extensions = {"trace": handshake.follow} if self.proxy else {}
        body = bytearray()
        async with self._client.stream("POST", url, json=request, extensions=extensions) as reply:
            async for part in reply.aiter_bytes():
                body += part
                if len(body) > _MAX_BYTES:
                    raise Fault(FaultKind.REJECTED, Notice("The server's reply does not end"))
        return ServerResponse(reply.status_code, reply.headers, bytes(body))


class _SocksHandshake:
    """Limits the time of a SOCKS handshake, which the client's connect timeout does not cover.

    An HTTP proxy that is addressed as SOCKS never answers, and would use up every call's deadline.
    """

    def __init__(self) -> None:
        self.timeout = asyncio.timeout(None)
        self.has_failed = False
        self._stream: Any = None

    async def follow(self, event: str, details: dict[str, Any]) -> None:
        if event == "socks.setup_socks5_connection.started":
            self._stream = details["stream"]
            self.timeout.reschedule(asyncio.get_running_loop().time() + CONNECT_SECONDS)
        elif event == "socks.setup_socks5_connection.complete" and not self.timeout.expired():
            self.timeout.reschedule(None)
        elif event == "socks.setup_socks5_connection.failed":
            self.has_failed = True
            # The client would leave it open.
            await self._stream.aclose()
