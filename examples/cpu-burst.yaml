# Let services with a CPU limit run past it in a spike. See docs/how-to/tune-services.md.
# Like any policy for nodes, this also starts their lending, unless you add "lending: {enabled: false}".
apiVersion: sublet.io/v1alpha1
kind: QoSPolicy
metadata:
  name: cpu-burst
spec:
  cpu:
    burst:
      mode: both          # Spend unused quota, and raise the quota of a container that is still throttled,
      ceiling: 200%       # to twice its limit at most,
      nodeThreshold: 60%  # while services use less than this share of the node.
