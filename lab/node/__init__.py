"""The guest as a Kubernetes node, with containerd and a real kubelet."""
