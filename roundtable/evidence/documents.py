"""The configured folder of company documents, which the tools can search and read."""

import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import structlog

from roundtable.evidence.readers import isolated
from roundtable.evidence.readers.contents import under
from roundtable.evidence.source import Source

MAX_FILES = 500
MAX_FILE_BYTES = 20_000_000
MAX_CHARACTERS = 20_000_000

log = structlog.get_logger()

File = tuple[str, int, int]  # its path within the folder, its time and its size
_cache: dict[Path, tuple[list[File], list[Source]]] = {}
_reading = threading.Lock()


def documents(folder: Path | None) -> list[Source]:
    """The readable files under a folder. A file is read again only when it changes."""
    if folder is None:
        return []
    files = list(islice(_walk(str(folder), "", folder.resolve()), MAX_FILES + 1))
    with _reading:
        if folder not in _cache or _cache[folder][0] != files:
            _cache[folder] = files, list(_load(folder, files))
        return [source for source in _cache[folder][1] if source.passages]


def _walk(path: str, prefix: str, root: Path) -> Iterator[File]:
    """Files in name order. A link is followed only to a visible file inside the folder."""
    with suppress(OSError):
        for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
            with suppress(OSError, RuntimeError):  # gone since it was listed, or a loop of links
                if entry.name.startswith((".", "~$")) or (entry.is_symlink() and not _stays_inside(entry.path, root)):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield from _walk(entry.path, f"{prefix}{entry.name}/", root)
                elif entry.is_file():
                    yield prefix + entry.name, entry.stat().st_mtime_ns, entry.stat().st_size


def _stays_inside(link: str, root: Path) -> bool:
    target = Path(link).resolve()
    return target.is_relative_to(root) and not any(part.startswith(".") for part in target.relative_to(root).parts)


def _load(folder: Path, files: list[File]) -> Iterator[Source]:
    known, characters = dict(zip(*_cache.get(folder, ([], [])), strict=False)), 0
    if not files:
        log.warning("documents folder is empty or missing", folder=str(folder))
    for number, (name, time, size) in enumerate(files):
        if number == MAX_FILES or characters >= MAX_CHARACTERS:
            log.warning("documents folder is over its limits", folder=str(folder), first_left_out=name)
            return
        yield (source := known.get((name, time, size)) or _read(folder, name, size))
        characters += sum(len(passage.text) for passage in source.passages)


def _read(folder: Path, name: str, size: int) -> Source:
    try:
        if size > MAX_FILE_BYTES:
            source = Source(name=name, problems=(f"larger than {MAX_FILE_BYTES // 10**6} MB",))
        else:
            source = isolated.read(name, (folder / name).read_bytes()).transcribed()
    except OSError as error:
        source = Source(name=name, problems=(error.strerror or "unreadable",))
    if source.problems:
        log.warning("document not fully read", document=name, problems=source.problems)
    return under(name, source)
