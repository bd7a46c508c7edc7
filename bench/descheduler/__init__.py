"""The descheduler's cost and decisions, beside the Kubernetes project's."""
