"""No invented figure passes as fact, and no true one is defaced. docs/figures.md gives the rules."""

from roundtable.evidence.figures.checker import Checker, FigureShape
from roundtable.evidence.figures.marks import with_marks
from roundtable.evidence.figures.support import Evidence

__all__ = ["Checker", "Evidence", "FigureShape", "with_marks"]
