"""What every HTTP client here has in common."""

import re
import ssl
import sys
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache

import truststore


@cache
def certificates() -> ssl.SSLContext:
    """Trust what the system trusts. On Linux OpenSSL finds that once, where truststore rereads it at every call."""
    context = ssl.create_default_context()
    found = sys.platform == "linux" and context.get_ca_certs()
    return context if found else truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def seconds_asked(retry_after: str) -> float:
    """The wait that a Retry-After header asks for, as a number or a date. 0 if it is neither, or past."""
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return max((parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds(), 0)
    except (ValueError, TypeError):
        return 0
