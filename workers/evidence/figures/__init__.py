"""No invented figure passes as fact, and no true one is defaced. docs/figures.md gives the rules."""

from workers.evidence.figures.checker import Checker, FigureShape
from workers.evidence.figures.legacy import as_evidence, check, cited, for_readers, mark, with_marks

__all__ = ["Checker", "FigureShape", "as_evidence", "check", "cited", "for_readers", "mark", "with_marks"]
