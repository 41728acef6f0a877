"""The read-only tools that personas may call."""

from workers.evidence.tools.result import ToolResult
from workers.evidence.tools.toolbox import BUILT_IN, Toolbox

__all__ = ["BUILT_IN", "ToolResult", "Toolbox"]
