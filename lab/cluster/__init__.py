"""A control plane on loopback, and sublet's programs against it."""
