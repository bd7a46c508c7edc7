group: sublet.io
names:
  categories:
  - sublet
  kind: BatchUsage
  listKind: BatchUsageList
  plural: batchusages
  singular: batchusage
scope: Namespaced
versions:
- additionalPrinterColumns:
  - jsonPath: .status.present.requestedCpuMilli
    name: CPU-Milli
    type: integer
  - jsonPath: .status.present.capCpuMilli
    name: Cap-Milli
    type: integer
  - jsonPath: .status.present.waitingPods
    name: Waiting
    type: integer
  - jsonPath: .status.total.evictions
    name: Evictions
    type: number
  - jsonPath: .status.updated
    name: Updated
    type: date
  name: v1alpha1
  schema:
    openAPIV3Schema:
      description: What the batch of the namespace of the same name has had. The controller writes it, and `sublet usage`
        reads it. When that namespace is deleted, this moves to sublet's own.
      properties:
        apiVersion:
          type: string
        kind:
          type: string
        metadata:
          type: object
        status:
          description: A figure that is zero is left out.
          properties:
            periods:
              description: The figures of each hour of today and the two days before, and of each earlier day.
              items:
                properties:
                  evictions:
                    description: The number of pods that agents evicted or killed.
                    type: number
                  lostCoreSeconds:
                    description: The CPU time of the pods that were evicted.
                    type: number
                  overflows:
                    description: The number of pods that were sent to ordinary resources.
                    type: number
                  peakCores:
                    description: The most batch CPU that was requested at one time.
                    type: number
                  peakGib:
                    description: The most batch memory that was requested at one time.
                    type: number
                  requestedCoreSeconds:
                    description: Batch CPU that running pods requested, summed over time.
                    type: number
                  requestedGibSeconds:
                    description: Batch memory that running pods requested, summed over time.
                    type: number
                  start:
                    description: When the hour or the day began.
                    format: date-time
                    type: string
                  usedCoreSeconds:
                    description: CPU time, from the cgroups' counters.
                    type: number
                  usedGibSeconds:
                    description: Memory without page cache, summed over time.
                    type: number
                  waitedSeconds:
                    description: The time that pods spent without a node.
                    type: number
                type: object
              type: array
              x-kubernetes-list-type: atomic
            present:
              description: How the namespace stood then.
              properties:
                capCpuMilli:
                  description: The most batch CPU that they may request, if that is limited.
                  format: int64
                  type: integer
                capMemoryBytes:
                  description: The most batch memory that they may request, if that is limited.
                  format: int64
                  type: integer
                requestedCpuMilli:
                  description: The batch CPU that its unfinished pods request.
                  format: int64
                  type: integer
                requestedMemoryBytes:
                  description: The batch memory that they request.
                  format: int64
                  type: integer
                waitingPods:
                  description: The number of them that have no node.
                  format: int64
                  type: integer
                weight:
                  description: Its share, relative to other namespaces.
                  format: int64
                  type: integer
              type: object
            reported:
              description: The sum of the NodeReports' totals at that time. A new leader adds what has come since.
              properties:
                evictions:
                  description: The number of pods that agents evicted or killed.
                  type: number
                lostCoreSeconds:
                  description: The CPU time of the pods that were evicted.
                  type: number
                requestedCoreSeconds:
                  description: Batch CPU that running pods requested, summed over time.
                  type: number
                requestedGibSeconds:
                  description: Batch memory that running pods requested, summed over time.
                  type: number
                usedCoreSeconds:
                  description: CPU time, from the cgroups' counters.
                  type: number
                usedGibSeconds:
                  description: Memory without page cache, summed over time.
                  type: number
              type: object
            total:
              description: The figures since this object was first written.
              properties:
                evictions:
                  description: The number of pods that agents evicted or killed.
                  type: number
                lostCoreSeconds:
                  description: The CPU time of the pods that were evicted.
                  type: number
                overflows:
                  description: The number of pods that were sent to ordinary resources.
                  type: number
                peakCores:
                  description: The most batch CPU that was requested at one time.
                  type: number
                peakGib:
                  description: The most batch memory that was requested at one time.
                  type: number
                requestedCoreSeconds:
                  description: Batch CPU that running pods requested, summed over time.
                  type: number
                requestedGibSeconds:
                  description: Batch memory that running pods requested, summed over time.
                  type: number
                usedCoreSeconds:
                  description: CPU time, from the cgroups' counters.
                  type: number
                usedGibSeconds:
                  description: Memory without page cache, summed over time.
                  type: number
                waitedSeconds:
                  description: The time that pods spent without a node.
                  type: number
              type: object
            updated:
              description: When the controller last added to it.
              format: date-time
              type: string
          type: object
      type: object
  served: true
  storage: true
