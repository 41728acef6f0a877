"""No invented figure passes as fact, and no true one is defaced. docs/figures.md gives the rules."""

from workers.evidence.figures.checker import Checker, FigureShape
from workers.evidence.figures.marks import with_marks
from workers.evidence.figures.support import Evidence

__all__ = ["Checker", "Evidence", "FigureShape", "with_marks"]
