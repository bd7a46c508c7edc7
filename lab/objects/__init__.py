"""Kubernetes objects as plain data, for files and API servers alike."""
