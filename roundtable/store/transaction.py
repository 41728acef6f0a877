"""What one step writes, as a transaction that takes one round trip where WATCH and MULTI would take several."""

from hashlib import sha1
from importlib.resources import files

from redis import Redis
from redis.client import Pipeline

from roundtable.store import keys


class Transactions:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self._script = redis.register_script(files(__package__).joinpath("commit.lua").read_text("utf-8"))

    def begin(self) -> Pipeline:
        """A pipeline that gathers commands for `commit`. It also takes those that commit.lua defines."""
        pipe = self.redis.pipeline()
        pipe.multi()
        return pipe

    def commit(self, pipe: Pipeline, debate_id: str, as_read: bytes | None) -> bool:
        """Carry out all of the commands or, if the debate's record is no longer as it was read, none."""
        words = [word for command, _ in pipe.command_stack for word in (len(command), *command)]
        digest = sha1(as_read or b"", usedforsecurity=False).hexdigest()
        return bool(self._script([keys.debate(debate_id)], [digest, *words]))
