# A plain server: PostgreSQL is protected, and the nightly backup runs on what it leaves.
apiVersion: sublet.io/v1alpha1
kind: QoSPolicy
metadata:
  name: database-host
spec:
  hostWorkloads:
    - name: postgres
      class: service
      unit: postgresql@15-main.service
      cpu: 4
      memory: 16Gi
    - name: backup
      class: batch
      unit: backup.service
      memory: 2Gi
  memory:
    gracePeriod: 30s
