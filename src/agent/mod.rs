//! The loop, agent adapters, MCP and hooks.
