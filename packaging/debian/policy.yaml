# The agent reads this file again when it changes. As shipped, it manages only what `sublet run` starts.
# /usr/share/doc/sublet has every field (docs/reference/policy.md) and more examples.
apiVersion: sublet.io/v1alpha1
kind: QoSPolicy
metadata:
  name: default
spec:
  # Units to measure as services, or to make batch:
  # hostWorkloads:
  #   - {name: postgres, class: service, unit: postgresql@15-main.service, cpu: 4, memory: 16Gi}
  #   - {name: backup, class: batch, unit: backup.service, memory: 2Gi}
  cpu:
    batchPriority: idle
