"""The ways in to the local model. Each turns its requests into Messages, and Messages events into its own."""

import json
import re
import struct
import zlib
from base64 import b64decode, b64encode

from aiohttp import web

from roundtable.sandbox.model import rules, wire
from roundtable.sandbox.model.exchange import Json, Reply
from roundtable.sandbox.model.prompt import compact

AWS_KEY_ID = "LOCALMODELKEYID"


class Messages:
    """One exchange with Anthropic's own API."""

    content_type = "text/event-stream"
    stores = False  # whether the vendor keeps this call for its customer to look at

    def __init__(self, http: web.Request) -> None:
        self.http = http

    def check(self, lenient: bool) -> None:
        rules.check_headers(self.http.headers, lenient)

    def read(self, body: Json) -> Json:
        return body

    def heed(self, reply: Reply) -> Reply:
        """The script's reply, as this server would give it."""
        return reply

    def counted(self, tokens: int) -> Json:
        return {"input_tokens": tokens}

    def frame(self, event: Json) -> bytes:
        return f"event: {event['type']}\ndata: {compact(event)}\n\n".encode()

    def error(self, status: int, reason: str = "", code: str | None = None) -> Json:
        return wire.error(status, reason, code)

    def _require_bearer(self) -> None:
        rules.require(self.http.headers.get("Authorization") == f"Bearer {rules.API_KEY}", "Invalid token.", 401)


class Vertex(Messages):
    def check(self, lenient: bool) -> None:
        self._require_bearer()

    def read(self, body: Json) -> Json:
        rules.require(body.pop("anthropic_version", None), "anthropic_version: Field required.")
        return body | {"model": body.get("model", self.http.match_info.get("model", "")).partition("@")[0]}


class Bedrock(Messages):
    content_type = "application/vnd.amazon.eventstream"

    def check(self, lenient: bool) -> None:
        if not self.http.headers.get("Authorization", "").startswith(f"AWS4-HMAC-SHA256 Credential={AWS_KEY_ID}/"):
            self._require_bearer()

    def read(self, body: Json) -> Json:
        if counting := "input" in body:
            body = json.loads(b64decode(body["input"]["invokeModel"]["body"]))
            del body["max_tokens"]
        rules.require(body.pop("anthropic_version", None), "anthropic_version: Field required.")
        model = re.fullmatch(r"(?:\w+\.)?anthropic\.(.+)", self.http.match_info["model"])
        rules.require(model, "The provided model identifier is invalid.")
        across_regions = not self.http.match_info["model"].startswith("anthropic.")
        rules.require(not (counting and across_regions), "The provided model doesn't support counting tokens.")
        return body | {"model": model and model[1]} | ({} if counting else {"stream": True})

    def counted(self, tokens: int) -> Json:
        return {"inputTokens": tokens}

    def frame(self, event: Json) -> bytes:
        headers = {":message-type": "event", ":event-type": "chunk"}
        payload = {"bytes": b64encode(compact(event).encode()).decode()}
        if event["type"] == "error":
            headers = {":message-type": "exception", ":exception-type": "serviceUnavailableException"}
            payload = {"message": event["error"]["message"]}
        head = b"".join(
            bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
            for name, value in headers.items()
        )
        data = compact(payload).encode()
        return _checked(_checked(struct.pack(">II", 16 + len(head) + len(data), len(head))) + head + data)

    def error(self, status: int, reason: str = "", code: str | None = None) -> Json:
        return {"message": wire.error(status, reason)["error"]["message"]}


def _checked(data: bytes) -> bytes:
    return data + struct.pack(">I", zlib.crc32(data))
