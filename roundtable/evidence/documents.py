"""The configured folder of company documents, which the tools can search and read."""

import os
import stat
import threading
from collections.abc import Iterator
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

Listing = dict[str, tuple[int, int]]  # a file's time and size, by its path within the folder
_cache: dict[Path, tuple[Listing, list[Source]]] = {}
_reading = threading.Lock()


def documents(folder: Path | None) -> list[Source]:
    """The readable files under a folder. A file is read again only when it changes."""
    if folder is None:
        return []
    listing = dict(islice(_walk(str(folder), "", folder.resolve()), MAX_FILES + 1))
    if folder not in _cache or _cache[folder][0] != listing:
        with _reading:
            if folder not in _cache or _cache[folder][0] != listing:
                _cache[folder] = listing, _load(folder, listing)
    return [source for source in _cache[folder][1] if source.passages]


def _walk(path: str, prefix: str, root: Path) -> Iterator[tuple[str, tuple[int, int]]]:
    """Files in name order. A link is followed only to a visible file inside the folder."""
    try:
        entries = sorted(os.scandir(path), key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        try:
            if entry.name.startswith((".", "~$")) or (entry.is_symlink() and not _stays_inside(entry.path, root)):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path, f"{prefix}{entry.name}/", root)
            elif stat.S_ISREG((status := entry.stat()).st_mode):
                yield prefix + entry.name, (status.st_mtime_ns, status.st_size)
        except (OSError, RuntimeError):  # gone since it was listed, or a loop of links
            continue


def _stays_inside(link: str, root: Path) -> bool:
    target = Path(link).resolve()
    return target.is_relative_to(root) and not any(part.startswith(".") for part in target.relative_to(root).parts)


def _load(folder: Path, listing: Listing) -> list[Source]:
    old_listing, old_sources = _cache.get(folder, ({}, []))
    unchanged = {each.name: each for each in old_sources if old_listing[each.name] == listing.get(each.name)}
    if not listing:
        log.warning("documents folder is empty or missing", folder=str(folder))
    sources: list[Source] = []
    characters = 0
    for name, (_, size) in listing.items():
        if len(sources) == MAX_FILES or characters >= MAX_CHARACTERS:
            log.warning("documents folder is over its limits", folder=str(folder), first_left_out=name)
            break
        sources.append(unchanged.get(name) or _read(folder, name, size))
        characters += sum(len(passage.text) for passage in sources[-1].passages)
    return sources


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
