"""Which hosts may be fetched."""

import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv6Address, ip_address, ip_network

_HOST_NAME = re.compile(r"[a-z0-9]([a-z0-9._-]{0,251}[a-z0-9])?")
# A gateway passes these on to the IPv4 address in their last 32 bits.
_IPV4_IN_IPV6 = [ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0/96")]


def is_host_or_network(text: str) -> bool:
    """Whether the text is a host's name, an IP address, or a network."""
    with suppress(ValueError):
        return bool(ip_network(text, strict=False))
    return bool(_HOST_NAME.fullmatch(text))


def is_allowed(host: str, address: str, private_hosts: Iterable[str]) -> bool:
    """Whether the host's address is public, or the policy lists it in `private_hosts`."""
    ip = ip_address(address.partition("%")[0])
    for entry in private_hosts:
        with suppress(ValueError):
            if ip in ip_network(entry, strict=False):
                return True
        if entry == host.lower().rstrip("."):
            return True
    if isinstance(ip, IPv6Address):
        if any(ip in network for network in _IPV4_IN_IPV6):
            ip = ip_address(ip.packed[-4:])
        elif ip.sixtofour or ip.teredo or ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)
