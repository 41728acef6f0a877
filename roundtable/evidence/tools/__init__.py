"""The read-only tools that personas may call."""

from roundtable.evidence.tools.result import ToolResult
from roundtable.evidence.tools.toolbox import Toolbox

__all__ = ["ToolResult", "Toolbox"]
