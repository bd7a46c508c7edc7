# Run CI jobs on what the services leave idle. It turns no lending on, so apply default.yaml too.
apiVersion: sublet.io/v1alpha1
kind: QoSPolicy
metadata:
  name: ci
spec:
  namespaces: [ci]
  admission:
    onboard: always
    # Many CI systems start pods that have no controller, and run a failed job again by themselves.
    ownerless: true
    cap: {cpu: 64, memory: 256Gi}
  memory:
    # Time to upload a log when memory is taken back. A pod's own terminationGracePeriodSeconds must be as long.
    gracePeriod: 45s
---
# The pod that hands out the jobs keeps its ordinary resources.
apiVersion: sublet.io/v1alpha1
kind: QoSPolicy
metadata:
  name: ci-manager
spec:
  priority: 10
  namespaces: [ci]
  podSelector:
    matchLabels: {role: manager}
  exempt: true
