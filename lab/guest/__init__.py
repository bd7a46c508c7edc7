"""Debian 13 under QEMU, for what a test may not do to this machine."""
