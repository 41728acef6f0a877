"""How processes start, log, report and stop, and the MCP servers that they run or call."""
