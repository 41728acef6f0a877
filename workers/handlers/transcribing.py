"""Having a model read screenshots, photos and scanned pages, each once."""

from base64 import b64decode
from hashlib import sha256
from typing import cast

from pydantic import BaseModel

from roundtable.debate.days import DAY
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.evidence.readers.contents import TOO_MANY_PICTURES, Picture
from roundtable.evidence.readers.limits import MAX_PICTURES, Unreadable
from roundtable.llm import room
from roundtable.llm.port import Image, Request, Text
from roundtable.panel.build import TEMPLATES
from roundtable.store import keys
from workers.handlers.calls import ask
from workers.services import Job

ROLE = "You transcribe pictures exactly."
NO_MONEY = "too little budget is left to transcribe it; paste its text instead"

# Once a debate is erased, nothing may be stored under it again.
KEEP = """
if redis.call('EXISTS', KEYS[1]) == 0 then return end
redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
redis.call('EXPIRE', KEYS[2], ARGV[3])
"""


class PageShape(BaseModel):
    text: str


def request_for(model: str, page: Image) -> Request[PageShape]:
    task = Text(TEMPLATES.get_template("transcribe.j2").render())
    return Request("transcribe", model, [Text(ROLE)], (page, task), PageShape, room.PAGE)


class Transcriber:
    """Until the reading is over, pages are kept, so that a retry pays for none again."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._pages: set[str] = set()
        self._files: set[str] = set()

    def __call__(self, picture: Picture) -> str:
        page = sha256(picture.data.encode()).hexdigest()
        if len(self._pages | {page}) > MAX_PICTURES:
            raise Unreadable(TOO_MANY_PICTURES)
        self._pages.add(page)
        engine, debate_id = self._job.engine, self._job.debate.id
        kept = cast(bytes | None, engine.redis.hget(keys.pages(debate_id), page))
        text = self._ask(picture) if kept is None else kept.decode()
        engine.redis.eval(KEEP, 2, keys.debate(debate_id), keys.pages(debate_id), page, text, DAY)
        if text:
            self._files.add(picture.file)
        return text

    def has_read(self, name: str) -> bool:
        """Whether any of a source, or of what is attached to it, was transcribed."""
        return any(file == name or file.startswith(f"{name}/") for file in self._files)

    def _ask(self, picture: Picture, errors: tuple[str, ...] = ()) -> str:
        """A page that fails is that page's problem, and the other sources are still read."""
        job = self._job
        request = request_for(
            job.debate.setup.format.moderator.model, Image(b64decode(picture.data), picture.media_type)
        )
        job.check_wanted()
        if (debate := job.engine.debates.get(job.debate.id)) and debate.status == "paused":
            raise CancelledError  # the pages so far are kept
        try:
            return ask(job, request, lambda page: page if isinstance(page, str) else page.text, errors=errors).strip()
        except EffectError as error:
            if error.cause in ("busy", "halted"):
                raise
            if error.cause == "error" and not errors:
                return self._ask(picture, (error.reason,))
            failed = f"could not be transcribed ({error.reason.rstrip('.')}); paste its text instead"
            raise Unreadable(NO_MONEY if error.cause == "money" else failed) from None
