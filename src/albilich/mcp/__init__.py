"""The tools, and a run, for any MCP client."""
