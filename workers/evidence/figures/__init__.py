"""No invented figure passes as fact, and no true one is defaced. docs/figures.md gives the rules."""

from workers.evidence.figures.checker import Checker, FigureShape
from workers.evidence.figures.legacy import check, cited, for_readers, mark
from workers.evidence.figures.marks import with_marks

__all__ = ["Checker", "FigureShape", "check", "cited", "for_readers", "mark", "with_marks"]
