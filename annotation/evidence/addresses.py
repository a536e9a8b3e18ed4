"""Which hosts may be fetched."""

import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv6Address, ip_address, ip_network

_NAME = re.compile(r"[a-z0-9]([a-z0-9._-]{0,251}[a-z0-9])?")
# A gateway passes these on to the IPv4 address in their last 32 bits.
_CARRIERS = [ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0/96")]


def is_entry(text: str) -> bool:
    """A host's name, an address, or a network."""
    with suppress(ValueError):
        return bool(ip_network(text, strict=False))
    return bool(_NAME.fullmatch(text))


def is_allowed(host: str, address: str, listed: Iterable[str]) -> bool:
    ip = ip_address(address.partition("%")[0])
    for entry in listed:
        with suppress(ValueError):
            if ip in ip_network(entry, strict=False):
                return True
        if entry == host.lower().rstrip("."):
            return True
    if isinstance(ip, IPv6Address):
        if any(ip in network for network in _CARRIERS):
            ip = ip_address(ip.packed[-4:])
        elif ip.sixtofour or ip.teredo or ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)
