"""No invented figure passes as fact, and no true one is defaced. docs/evidence.md gives the rules."""

from roundtable.evidence.figures.checker import Case, Checker, FigureShape, Judge

__all__ = ["Case", "Checker", "FigureShape", "Judge"]
