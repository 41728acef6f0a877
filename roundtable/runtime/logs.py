"""JSON logs. They hold ids, names and places in the code, and never anything that was said."""

import logging
import re
import sys
import traceback
from pathlib import Path

import structlog
from structlog.typing import EventDict, WrappedLogger

SLACK_CAUSE = re.compile(r"(?<='ok': False, 'error': ')[a-z_]+(?=')|CERTIFICATE_VERIFY_FAILED")


def configure(level: str) -> None:
    threshold = logging.getLevelNamesMapping().get(level.upper(), logging.INFO)
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            _trace_without_text,
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(threshold),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    logging.basicConfig(level=logging.ERROR, handlers=[_Libraries()], force=True)


def _trace_without_text(_: WrappedLogger, __: str, line: EventDict) -> EventDict:
    """An exception's message can quote its input, so only its type and frames are kept."""
    info = line.pop("exc_info", None)
    if error := (sys.exception() if info is True else info[1] if info else None):
        line["error"] = type(error).__name__
        frames = traceback.extract_tb(error.__traceback__)[-8:]
        line["trace"] = [f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno} {frame.name}" for frame in frames]
    return line


class _Libraries(logging.Handler):
    """Libraries log whole payloads, so only where they complained, and Slack's error code, are passed on."""

    def emit(self, record: logging.LogRecord) -> None:
        where = f"{record.module}.{record.funcName}:{record.lineno}"
        found = SLACK_CAUSE.search(str(record.msg)) if record.name.startswith("slack_") else None
        cause = {"cause": found[0]} if found else {}
        structlog.get_logger().warning("library", logger=record.name, where=where, exc_info=record.exc_info, **cause)
