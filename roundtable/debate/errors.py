"""How an effect ends early."""

from roundtable.debate.results import Cause

SEE_DOCTOR = "An admin can run “roundtable doctor”."


class EffectError(Exception):
    """An effect cannot go ahead. The reason is shown to people, so it is plain and holds no message text."""

    def __init__(self, cause: Cause, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.cause, self.reason, self.wait = cause, reason, wait


class CancelledError(Exception):
    """The effect is no longer wanted."""
