group: sublet.io
names:
  categories:
  - sublet
  kind: NodeReport
  listKind: NodeReportList
  plural: nodereports
  singular: nodereport
scope: Cluster
versions:
- additionalPrinterColumns:
  - jsonPath: .status.state
    name: State
    type: string
  - jsonPath: .status.summary.cpu.lendable
    name: CPU-Lendable
    type: string
  - jsonPath: .status.summary.cpu.requested
    name: CPU-Requested
    type: string
  - jsonPath: .status.summary.cpu.free
    name: CPU-Free
    type: string
  - jsonPath: .status.summary.memory.lendable
    name: Mem-Lendable
    type: string
  - jsonPath: .status.summary.memory.requested
    name: Mem-Requested
    type: string
  - jsonPath: .status.summary.memory.free
    name: Mem-Free
    type: string
  - jsonPath: .status.batchPods
    name: Batch-Pods
    type: integer
  - jsonPath: .metadata.creationTimestamp
    name: Age
    type: date
  - jsonPath: .status.policies
    name: Policies
    priority: 1
    type: string
  - jsonPath: .status.changedValues
    name: Changed
    priority: 1
    type: integer
  - jsonPath: .status.cgroupMode
    name: Cgroups
    priority: 1
    type: string
  - jsonPath: .status.cgroupDriver
    name: Driver
    priority: 1
    type: string
  - jsonPath: .status.agentVersion
    name: Version
    priority: 1
    type: string
  name: v1alpha1
  schema:
    openAPIV3Schema:
      description: What sublet lends and has changed on the node of the same name. That node's agent writes it on a real change,
        and at each heartbeat if it has one.
      properties:
        apiVersion:
          type: string
        kind:
          type: string
        metadata:
          type: object
        status:
          description: The agent's latest account of its node.
          properties:
            agentVersion:
              description: The version of sublet on the node.
              type: string
            batchPods:
              description: The number of batch pods on the node.
              type: integer
            batchUsage:
              description: Running totals for each namespace whose batch has lately run here.
              properties:
                namespaces:
                  description: The totals.
                  items:
                    properties:
                      evictions:
                        description: The number of pods that agents evicted or killed.
                        type: number
                      lostCoreSeconds:
                        description: The CPU time of the pods that were evicted.
                        type: number
                      namespace:
                        description: The namespace.
                        type: string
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
                  maxItems: 1000
                  type: array
                  x-kubernetes-list-type: atomic
                since:
                  description: When the agent began to count.
                  format: date-time
                  type: string
              type: object
              x-kubernetes-map-type: atomic
            cgroupDriver:
              description: 'The kubelet''s cgroup driver: systemd or cgroupfs.'
              type: string
            cgroupMode:
              description: 'The node''s cgroup version: v1, hybrid or v2.'
              type: string
            changedValues:
              description: The number of values that a restore would put back.
              type: integer
            cpuMilli:
              description: CPU, in millicores. A figure that is not known is left out.
              properties:
                advertised:
                  description: The batch resources in the Node's status. They are never below what is requested.
                  format: int64
                  type: integer
                capacity:
                  description: The node's.
                  format: int64
                  type: integer
                lendable:
                  description: What batch could have in all, given what services use.
                  format: int64
                  type: integer
                lent:
                  description: What batch uses.
                  format: int64
                  type: integer
                requested:
                  description: What the pods on the node request of the batch resources.
                  format: int64
                  type: integer
                reserved:
                  description: What pods request of the ordinary resource.
                  format: int64
                  type: integer
                used:
                  description: What all but batch uses.
                  format: int64
                  type: integer
              type: object
            heartbeat:
              description: When the agent last wrote, and how soon it will again.
              properties:
                missed:
                  description: The controller sets it after three periods of silence.
                  type: boolean
                periodSeconds:
                  description: Absent when the agent has no heartbeat.
                  type: integer
                time:
                  description: By the node's clock.
                  format: date-time
                  type: string
              type: object
              x-kubernetes-map-type: atomic
            memoryBytes:
              description: Memory, in bytes. A figure that is not known is left out.
              properties:
                advertised:
                  description: The batch resources in the Node's status. They are never below what is requested.
                  format: int64
                  type: integer
                capacity:
                  description: The node's.
                  format: int64
                  type: integer
                lendable:
                  description: What batch could have in all, given what services use.
                  format: int64
                  type: integer
                lent:
                  description: What batch uses.
                  format: int64
                  type: integer
                requested:
                  description: What the pods on the node request of the batch resources.
                  format: int64
                  type: integer
                reserved:
                  description: What pods request of the ordinary resource.
                  format: int64
                  type: integer
                used:
                  description: What all but batch uses.
                  format: int64
                  type: integer
              type: object
            policies:
              description: The names of the policies that select the node.
              items:
                type: string
              type: array
              x-kubernetes-list-type: atomic
            policyErrors:
              description: The faults of the policies that the agent could not read.
              items:
                type: string
              type: array
              x-kubernetes-list-type: atomic
            rollouts:
              description: What the node has seen of each rollout that it takes part in.
              items:
                properties:
                  basisPoints:
                    description: The share of the step that this is about.
                    type: integer
                  canary:
                    description: What happened to the canary group.
                    properties:
                      cpuStall:
                        description: Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times
                          the root of the basis points of time lost before the trial, and D the same during the step.
                        properties:
                          known:
                            description: Those measured before the trial.
                            items:
                              format: int64
                              type: integer
                            type: array
                          newcomers:
                            description: The others. Their B is 1.
                            items:
                              format: int64
                              type: integer
                            type: array
                        type: object
                      evictions:
                        description: The members that were hit.
                        type: integer
                      latency:
                        description: Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times
                          the root of the basis points of time lost before the trial, and D the same during the step.
                        properties:
                          known:
                            description: Those measured before the trial.
                            items:
                              format: int64
                              type: integer
                            type: array
                          newcomers:
                            description: The others. Their B is 1.
                            items:
                              format: int64
                              type: integer
                            type: array
                        type: object
                      members:
                        description: Its pods here. By nodes it is the node itself.
                        type: integer
                      memoryStall:
                        description: Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times
                          the root of the basis points of time lost before the trial, and D the same during the step.
                        properties:
                          known:
                            description: Those measured before the trial.
                            items:
                              format: int64
                              type: integer
                            type: array
                          newcomers:
                            description: The others. Their B is 1.
                            items:
                              format: int64
                              type: integer
                            type: array
                        type: object
                      notServices:
                        description: The members that are not services or, by nodes, have none. They do not count in the group's
                          size.
                        type: integer
                      oomKills:
                        description: The members that were hit.
                        type: integer
                      plainHarm:
                        description: The members that were hit.
                        type: integer
                      restarts:
                        description: The members that were hit.
                        type: integer
                      throttling:
                        description: Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times
                          the root of the basis points of time lost before the trial, and D the same during the step.
                        properties:
                          known:
                            description: Those measured before the trial.
                            items:
                              format: int64
                              type: integer
                            type: array
                          newcomers:
                            description: The others. Their B is 1.
                            items:
                              format: int64
                              type: integer
                            type: array
                        type: object
                    type: object
                  control:
                    description: What happened to the control group.
                    properties:
                      cpuStall:
                        description: Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times
                          the root of the basis points of time lost before the trial, and D the same during the step.
                        properties:
                          known:
                            description: Those measured before the trial.
                            items:
                              format: int64
                              type: integer
                            type: array
                          newcomers:
                            description: The others. Their B is 1.
                            items:
                              format: int64
                              type: integer
                            type: array
                        type: object
                      evictions:
                        description: The members that were hit.
                        type: integer
                      latency:
                        description: Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times
                          the root of the basis points of time lost before the trial, and D the same during the step.
                        properties:
                          known:
                            description: Those measured before the trial.
                            items:
                              format: int64
                              type: integer
                            type: array
                          newcomers:
                            description: The others. Their B is 1.
                            items:
                              format: int64
                              type: integer
                            type: array
                        type: object
                      members:
                        description: Its pods here. By nodes it is the node itself.
                        type: integer
                      memoryStall:
                        description: Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times
                          the root of the basis points of time lost before the trial, and D the same during the step.
                        properties:
                          known:
                            description: Those measured before the trial.
                            items:
                              format: int64
                              type: integer
                            type: array
                          newcomers:
                            description: The others. Their B is 1.
                            items:
                              format: int64
                              type: integer
                            type: array
                        type: object
                      notServices:
                        description: The members that are not services or, by nodes, have none. They do not count in the group's
                          size.
                        type: integer
                      oomKills:
                        description: The members that were hit.
                        type: integer
                      plainHarm:
                        description: The members that were hit.
                        type: integer
                      restarts:
                        description: The members that were hit.
                        type: integer
                      throttling:
                        description: Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times
                          the root of the basis points of time lost before the trial, and D the same during the step.
                        properties:
                          known:
                            description: Those measured before the trial.
                            items:
                              format: int64
                              type: integer
                            type: array
                          newcomers:
                            description: The others. Their B is 1.
                            items:
                              format: int64
                              type: integer
                            type: array
                        type: object
                    type: object
                  id:
                    description: The trial's id in the policy's status.
                    type: string
                  moot:
                    description: The revision changes nothing on this node.
                    type: boolean
                  seconds:
                    description: How long the node has watched the step.
                    type: integer
                  withdrawn:
                    description: Why the node has gone back to the stable revision by itself.
                    type: string
                type: object
              type: array
              x-kubernetes-list-type: atomic
            settings:
              description: What became of each setting that the policies ask for.
              items:
                properties:
                  name:
                    description: The setting.
                    type: string
                  reason:
                    description: Why it is in this state.
                    type: string
                  state:
                    description: 'Applied: as asked. Replaced: by the mechanism that the reason names. Unsupported: this node
                      cannot do it. Failed: the write did not succeed.'
                    enum:
                    - Applied
                    - Replaced
                    - Unsupported
                    - Failed
                    type: string
                  targets:
                    description: The number of cgroups on which it is in this state.
                    type: integer
                required:
                - name
                - state
                type: object
              maxItems: 32
              type: array
              x-kubernetes-list-type: atomic
            state:
              description: 'Active: a policy is in force. DryRun: the agent decides but changes nothing. Draining: it is evicting
                batch or restoring the node. Idle: it is leaving the node untouched.'
              enum:
              - Active
              - DryRun
              - Draining
              - Idle
              type: string
            summary:
              description: The same amounts, rounded and with their units, for people to read.
              properties:
                cpu:
                  description: The node's cpu.
                  properties:
                    advertised:
                      description: The amount that is advertised.
                      type: string
                    free:
                      description: What is advertised and no pod requests. New batch must fit in it.
                      type: string
                    lendable:
                      description: The amount that is lendable.
                      type: string
                    lent:
                      description: The amount that is lent.
                      type: string
                    requested:
                      description: The amount that is requested.
                      type: string
                  type: object
                memory:
                  description: The node's memory.
                  properties:
                    advertised:
                      description: The amount that is advertised.
                      type: string
                    free:
                      description: What is advertised and no pod requests. New batch must fit in it.
                      type: string
                    lendable:
                      description: The amount that is lendable.
                      type: string
                    lent:
                      description: The amount that is lent.
                      type: string
                    requested:
                      description: The amount that is requested.
                      type: string
                  type: object
              type: object
            usage:
              description: Mean use since the report before. Only an agent with --report-usage writes it.
              properties:
                cpuMilli:
                  description: The whole machine's CPU, in millicores.
                  format: int64
                  type: integer
                memoryBytes:
                  description: The whole machine's memory, without page cache.
                  format: int64
                  type: integer
                pods:
                  description: Each pod that has been measured.
                  items:
                    properties:
                      cpuMilli:
                        description: Its CPU.
                        format: int64
                        type: integer
                      memoryBytes:
                        description: Its memory without page cache.
                        format: int64
                        type: integer
                      name:
                        description: The pod's name.
                        type: string
                      namespace:
                        description: The pod's namespace.
                        type: string
                    type: object
                  type: array
                  x-kubernetes-list-type: atomic
                time:
                  description: When it was written, by the node's clock.
                  format: date-time
                  type: string
              type: object
            views:
              description: How `sublet status --node` and its like reach the agent, through the API server's proxy.
              properties:
                key:
                  description: What such a client sends. It opens nothing.
                  type: string
                pod:
                  description: The agent's namespace and name.
                  type: string
                port:
                  description: Where a client that does not use TLS is told to upgrade.
                  type: integer
                tls:
                  description: Absent for an agent that is too old to use TLS.
                  properties:
                    key:
                      description: It answers only those who give this. Each start makes another.
                      type: string
                    port:
                      description: Where it listens.
                      type: integer
                  type: object
              type: object
              x-kubernetes-map-type: atomic
          type: object
      type: object
  served: true
  storage: true
