"""A service and a batch pod that each fit under the limit of kubepods, about 1590 MiB, but not together."""

from tests.node.pods import container, lent, manifest

HOG_LIMIT_MIB = 700  # more than half of what an idle node lends


def hog(name):
    resources = lent(cpu_request=100, cpu_limit=1000, mebibytes=HOG_LIMIT_MIB)
    return manifest(name, container(command="sublet-grow --to 560", resources=resources), restartPolicy="Never")


def growing_service(name):
    """Grows into its request at SIGUSR1, no faster than an emulated kubelet ends a pod."""
    resources = {"requests": {"cpu": "200m", "memory": "1200Mi"}}
    return manifest(name, container(on_usr1="sublet-grow --to 1060 --rate 15 --steady", resources=resources))
