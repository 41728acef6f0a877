"""The configured webhooks, and their secrets."""

from base64 import b64decode
from collections import Counter

from roundtable.config.env import is_loopback
from roundtable.config.errors import ConfigError
from roundtable.config.schema import Webhook
from roundtable.config.settings import Settings

SHORTEST_SECRET = 24  # bytes


def webhooks_of(settings: Settings) -> dict[str, Webhook]:
    """Each under the name of its secret. A URL may be private itself, and correcting one must lose no message."""
    named, seen = {}, Counter[str]()
    for webhook in settings.config.webhooks:
        seen[name := webhook.secret_env] += 1
        if is_loopback(webhook.url) or not settings.env.scripted:  # a canned decision must not become a real ticket
            named[name if seen[name] == 1 else f"{name}#{seen[name]}"] = webhook
    return named


def secrets_of(settings: Settings, webhook: Webhook) -> list[bytes]:
    """One, or while it is being changed, the old and the new."""
    words = (settings.env.secret(webhook.secret_env) or "").split()
    try:
        secrets = [b64decode(word.removeprefix("whsec_"), validate=True) for word in words]
    except ValueError:
        secrets = []
    if min(map(len, secrets), default=0) < SHORTEST_SECRET:
        raise ConfigError(
            f"{webhook.secret_env}, which a webhook names, is {'not a webhook secret' if words else 'not set'}. In "
            ".env, set it to the output of: echo whsec_$(openssl rand -base64 32)"
        )
    return secrets
