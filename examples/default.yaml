# The built-in policy, with its main defaults written out. docs/reference/policy.md explains each field.
apiVersion: sublet.io/v1alpha1
kind: QoSPolicy
metadata:
  name: default
spec:
  lending:
    cpuMargin: 10%
    memoryMargin: 20%
    cpuFormula: forecast
    memoryFormula: forecast
  cpu:
    batchPriority: idle
    cap:
      enabled: true
      serviceWait: 5%
      minimum: 100m
  memory:
    enabled: true
    reclaimAt: 80%
    holdAt: 85%
    evictAt: 90%
    killAt: 97%
    longestHold: 30s
    gracePeriod: 10s
  eviction:
    perMinute: 6
    ownerInterval: 30s
    reclaimedResources:
      tolerance: 5m
      gracePeriod: 1m
      cpu: {above: 150%}
      memory: {above: 120%}
