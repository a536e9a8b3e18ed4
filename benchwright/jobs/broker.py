"""How Redis is reached. The worker and the check of its health connect in the same way."""

import ssl
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from benchwright.errors import Refused


def default_tls() -> dict[str, Any]:
    """For a rediss:// URL with no ssl_ option, for which Celery would check no certificate.

    A URL's own options replace these. The Redis client then verifies unless they say otherwise.
    """
    if urlsplit(settings.BROKER_URL).scheme != "rediss":
        return {}
    return {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


def require_known_options() -> None:
    from kombu import Connection

    try:
        Connection(settings.BROKER_URL, ssl=default_tls())
    except TypeError as error:
        raise Refused(_unknown_option(error)) from None


def broker_error() -> str:
    """Why Redis cannot be reached, if it is used and cannot."""
    if not settings.BROKER_URL:
        return ""
    # Celery's own client: redis-py reads the options of a URL differently.
    from kombu import Connection

    timeouts = {"socket_connect_timeout": 3, "socket_timeout": 3}
    try:
        with Connection(
            settings.BROKER_URL, ssl=default_tls(), transport_options=timeouts
        ) as connection:
            # Opening a connection sends a ping.
            connection.ensure_connection(max_retries=0)
    except TypeError as error:
        return _unknown_option(error)
    # The client, its transport and TLS each have errors of their own.
    except Exception as error:
        return _with_advice(str(error))
    return ""


def _unknown_option(error: TypeError) -> str:
    message = _("CELERY_BROKER_URL has an option that Celery does not take: %(cause)s.")
    return message % {"cause": error}


def _with_advice(cause: str) -> str:
    if "CERTIFICATE_VERIFY_FAILED" not in cause:
        return cause
    advice = _(
        "Its certificate must name the URL's host. If it is self-signed, or from an authority of "
        "your own, add ?ssl_ca_certs=FILE to the URL."
    )
    return f"{cause} {advice}"
