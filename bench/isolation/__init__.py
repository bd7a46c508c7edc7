"""A service's latency beside batch work, and under its own CPU limit."""
