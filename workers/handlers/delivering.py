"""Sending a webhook its next message, signed as Standard Webhooks specifies."""

from datetime import UTC, datetime
from http import HTTPStatus

import httpx2
from slack_sdk.errors import SlackApiError
from standardwebhooks import Webhook as Signer

from roundtable.config.webhooks import secrets_of, webhooks_of
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.results import Done, Result
from roundtable.engine.webhooks import Withheld
from roundtable.slack.client import translated
from roundtable.store.stored import Deliver, Message
from roundtable.web import certificates, seconds_asked
from workers.services import Job

TIMEOUT_SECONDS = 15


def deliver(job: Job, effect: Deliver) -> Result:
    settings = job.services.settings
    if not (webhook := webhooks_of(settings).get(effect.webhook)):
        raise EffectError("error", "It is not in the worker's config.")
    if not webhook.private and not _is_public(job):
        return Withheld(effect.id)
    if not job.engine.agenda.claim(job.lease):  # it may have been forgotten meanwhile
        raise CancelledError
    _post(webhook.url, secrets_of(settings, webhook), job.stored.unsent.next_for(effect.webhook))
    return Done(effect.id)


def _is_public(job: Job) -> bool:
    """Only if Slack says so now. While it cannot say, the message waits."""
    with translated():
        try:
            info = job.slack.web.conversations_info(channel=job.debate.channel)["channel"]
        except SlackApiError as error:
            if error.response.get("error") == "channel_not_found":
                return False
            raise
    return info.get("is_private") is False and not (info.get("is_im") or info.get("is_mpim"))


def _post(url: str, secrets: list[bytes], message: Message) -> None:
    body, now = message.body.encode(), datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "webhook-id": message.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Signer(secret).sign(message.id, now, body) for secret in secrets),
    }
    try:
        with (
            httpx2.Client(verify=certificates(), timeout=TIMEOUT_SECONDS, follow_redirects=False) as client,
            client.stream("POST", url, content=body, headers=headers) as answer,  # whose body is never read
        ):
            status, retry_after = answer.status_code, answer.headers.get("retry-after", "")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise EffectError("error", "Its certificate is not trusted here.") from error
        raise EffectError("error", f"It did not answer ({type(error).__name__}).") from error
    if 300 <= status < 400:
        raise EffectError("error", f"It answered {status}, and redirects are not followed. Give its final URL.")
    if not 200 <= status < 300:
        wait = seconds_asked(retry_after)
        raise EffectError("gone" if status == HTTPStatus.GONE else "error", f"It answered {status}.", wait)
