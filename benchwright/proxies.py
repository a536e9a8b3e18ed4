"""The proxies that the environment names. Calls to models and to the model hub go through them."""

import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from benchwright.errors import Refused
from benchwright.notices import Notice

_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
# The kinds of address that a proxy can be set for, as in HTTPS_PROXY.
_TARGETS = ("http", "https", "all")


@dataclass(frozen=True)
class Proxy:
    # Such as "HTTPS_PROXY". Messages name this, and never the URL, which may hold a password.
    variable: str
    url: str = field(repr=False)

    def address(self) -> tuple[str, int]:
        """Its host and port. Raises `Refused` if the setting cannot work."""
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in _DEFAULT_PORTS and parts.port != 0 and self.url.isprintable()
        except ValueError:
            valid = False
        if not valid or not parts.hostname or " " in parts.netloc:
            raise Refused(
                Notice(
                    "The proxy in %(variable)s cannot be used. Give it as http://host:port, "
                    "https://host:port or socks5://host:port, or unset it.",
                    variable=self.variable,
                )
            )
        return parts.hostname, parts.port or _DEFAULT_PORTS[parts.scheme]


def normalise_socks_scheme() -> None:
    """Desktops write a SOCKS 5 proxy as socks://, which HTTP clients refuse.

    The environment itself is changed, because the model hub's library reads it too.
    """
    for name, value in list(os.environ.items()):
        is_proxy = name.lower() in [f"{target}_proxy" for target in _TARGETS]
        if is_proxy and value.lower().startswith("socks://"):
            os.environ[name] = "socks5://" + value[len("socks://") :]


def configured() -> dict[str, Proxy]:
    """The proxies that are set, by the URL scheme that each is for, or "all"."""
    urls = getproxies()
    if "*" in [host.strip() for host in urls.get("no", "").split(",")]:
        return {}
    found = {}
    for target in _TARGETS:
        url = urls.get(target)
        if url:
            found[target] = Proxy(_variable_of(target), url if "://" in url else f"http://{url}")
    return found


def require_usable() -> None:
    """One bad setting keeps an HTTP client from starting, whichever address it is for."""
    normalise_socks_scheme()
    for proxy in configured().values():
        proxy.address()


def proxy_for(url: str) -> Proxy | None:
    parts = urlsplit(url)
    proxies = configured()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if proxy is None or proxy_bypass(parts.netloc):
        return None
    return proxy


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _variable_of(target: str) -> str:
    # The lower-case one wins where both are set.
    for name in (f"{target}_proxy", f"{target.upper()}_PROXY"):
        if os.environ.get(name):
            return name
    return Notice("the system's settings")
