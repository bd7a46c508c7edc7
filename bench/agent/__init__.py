"""What the Kubernetes agent costs on a full node."""
