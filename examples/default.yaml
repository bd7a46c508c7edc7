# The built-in policy, with every default written out. docs/policy.md explains each field.
apiVersion: sublet.io/v1alpha1
kind: QoSPolicy
metadata:
  name: default
spec:
  lending:
    cpuMargin: 10%
    memoryMargin: 20%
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
