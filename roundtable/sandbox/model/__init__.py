"""A strict local stand-in for the Messages API, whose replies come from a script."""

from roundtable.sandbox.model.exchange import Reply, Request
from roundtable.sandbox.model.service import LocalModel

__all__ = ["LocalModel", "Reply", "Request"]
