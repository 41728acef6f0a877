"""Keeps what `/roundtable setup` was told, for each channel and for the workspace."""

from collections.abc import Callable
from typing import cast

from redis import Redis
from redis.client import Pipeline

from roundtable.config.team import WORKSPACE, Team, Written
from roundtable.store import keys
from roundtable.store.debates import Debates

Lines = list[dict[str, object]]


class Teams:
    def __init__(self, redis: Redis, debates: Debates) -> None:
        self.redis, self._debates = redis, debates

    def of(self, channel: str) -> Team:
        return _read(self.redis, channel)

    def change(self, channel: str, change: Callable[[Team], tuple[Team, Lines]]) -> Lines:
        """Save a change with its audit lines. If someone else saves first, `change` is run again on what they left."""
        lines: Lines = []

        def attempt(pipe: Pipeline) -> None:
            team, lines[:] = change(_read(pipe, channel))
            pipe.multi()
            for scope, written in ((channel, team.channel), (WORKSPACE, team.workspace)):
                pipe.hset(keys.TEAMS, scope, written.model_dump_json())
            self._debates.log(keys.SETUP, *lines, pipe=pipe)

        self.redis.transaction(attempt, keys.TEAMS)
        return lines

    def claim_offer(self, channel: str, debate_id: str) -> bool:
        """Whether this debate is the one that offers the form: the first to ask, and only while there is no profile."""
        team = self.of(channel)
        if team.channel.profile or team.workspace.profile:
            return False
        self.redis.hsetnx(keys.OFFERED, channel, debate_id)
        return cast(bytes, self.redis.hget(keys.OFFERED, channel)).decode() == debate_id


def _read(redis: Redis, channel: str) -> Team:
    found = cast(list[bytes | None], redis.hmget(keys.TEAMS, [channel, WORKSPACE]))
    own, shared = (Written.model_validate_json(raw or "{}") for raw in found)
    return Team(channel=own, workspace=shared)
