"""The read-only tools that personas may call."""

from workers.evidence.tools.result import ToolResult
from workers.evidence.tools.toolbox import Toolbox

__all__ = ["ToolResult", "Toolbox"]
