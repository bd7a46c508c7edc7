"""Processes, cgroups and mounts on this machine, and the standalone agent among them."""
