# Keep services' page cache when batch fills the node. It needs cgroup v2. See docs/how-to/tune-services.md.
apiVersion: sublet.io/v1alpha1
kind: QoSPolicy
metadata:
  name: memory-protection
spec:
  memory:
    qos:
      enabled: true
      services:
        min: 75%   # Of its request: never reclaimed.
        low: 100%  # Reclaimed only when nothing else is left.
