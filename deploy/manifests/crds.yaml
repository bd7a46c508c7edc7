# Made from deploy/chart by scripts/manifests. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: batchusages.sublet.io
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  group: sublet.io
  scope: Namespaced
  names: {kind: BatchUsage, listKind: BatchUsageList, plural: batchusages, singular: batchusage, categories: [sublet]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: CPU-Milli, type: integer, jsonPath: .status.present.requestedCpuMilli}
        - {name: Cap-Milli, type: integer, jsonPath: .status.present.capCpuMilli}
        - {name: Waiting, type: integer, jsonPath: .status.present.waitingPods}
        - {name: Evictions, type: number, jsonPath: .status.total.evictions}
        - {name: Updated, type: date, jsonPath: .status.updated}
      schema:
        openAPIV3Schema:
          description: >-
            What the batch of the namespace of the same name has had. The controller writes it, and `sublet usage` reads
            it. When that namespace is deleted, this moves to sublet's own.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            status:
              description: A figure that is zero is left out.
              type: object
              properties:
                updated: {description: When the controller last added to it., type: string, format: date-time}
                present:
                  description: How the namespace stood then.
                  type: object
                  properties:
                    capCpuMilli: {description: "The most batch CPU that they may request, if that is limited.", type: integer, format: int64}
                    capMemoryBytes: {description: "The most batch memory that they may request, if that is limited.", type: integer, format: int64}
                    requestedCpuMilli: {description: "The batch CPU that its unfinished pods request.", type: integer, format: int64}
                    requestedMemoryBytes: {description: "The batch memory that they request.", type: integer, format: int64}
                    waitingPods: {description: "The number of them that have no node.", type: integer, format: int64}
                    weight: {description: "Its share, relative to other namespaces.", type: integer, format: int64}
                total:
                  description: The figures since this object was first written.
                  type: object
                  properties:
                    usedCoreSeconds: {description: "CPU time, from the cgroups' counters.", type: number}
                    requestedCoreSeconds: {description: "Batch CPU that running pods requested, summed over time.", type: number}
                    usedGibSeconds: {description: "Memory without page cache, summed over time.", type: number}
                    requestedGibSeconds: {description: "Batch memory that running pods requested, summed over time.", type: number}
                    lostCoreSeconds: {description: The CPU time of the pods that were evicted., type: number}
                    evictions: {description: The number of pods that agents evicted or killed., type: number}
                    waitedSeconds: {description: The time that pods spent without a node., type: number}
                    overflows: {description: The number of pods that were sent to ordinary resources., type: number}
                    peakCores: {description: The most batch CPU that was requested at one time., type: number}
                    peakGib: {description: The most batch memory that was requested at one time., type: number}
                reported:
                  description: The sum of the NodeReports' totals at that time. A new leader adds what has come since.
                  type: object
                  properties:
                    usedCoreSeconds: {description: "CPU time, from the cgroups' counters.", type: number}
                    requestedCoreSeconds: {description: "Batch CPU that running pods requested, summed over time.", type: number}
                    usedGibSeconds: {description: "Memory without page cache, summed over time.", type: number}
                    requestedGibSeconds: {description: "Batch memory that running pods requested, summed over time.", type: number}
                    lostCoreSeconds: {description: The CPU time of the pods that were evicted., type: number}
                    evictions: {description: The number of pods that agents evicted or killed., type: number}
                periods:
                  description: The figures of each hour of today and the two days before, and of each earlier day.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    properties:
                      start: {description: When the hour or the day began., type: string, format: date-time}
                      usedCoreSeconds: {description: "CPU time, from the cgroups' counters.", type: number}
                      requestedCoreSeconds: {description: "Batch CPU that running pods requested, summed over time.", type: number}
                      usedGibSeconds: {description: "Memory without page cache, summed over time.", type: number}
                      requestedGibSeconds: {description: "Batch memory that running pods requested, summed over time.", type: number}
                      lostCoreSeconds: {description: The CPU time of the pods that were evicted., type: number}
                      evictions: {description: The number of pods that agents evicted or killed., type: number}
                      waitedSeconds: {description: The time that pods spent without a node., type: number}
                      overflows: {description: The number of pods that were sent to ordinary resources., type: number}
                      peakCores: {description: The most batch CPU that was requested at one time., type: number}
                      peakGib: {description: The most batch memory that was requested at one time., type: number}
---
# It has no status subresource, so that an agent makes or updates its report in one request.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodereports.sublet.io
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  group: sublet.io
  scope: Cluster
  names: {kind: NodeReport, listKind: NodeReportList, plural: nodereports, singular: nodereport, categories: [sublet]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: State, type: string, jsonPath: .status.state}
        - {name: CPU-Lendable, type: string, jsonPath: .status.summary.cpu.lendable}
        - {name: CPU-Requested, type: string, jsonPath: .status.summary.cpu.requested}
        - {name: CPU-Free, type: string, jsonPath: .status.summary.cpu.free}
        - {name: Mem-Lendable, type: string, jsonPath: .status.summary.memory.lendable}
        - {name: Mem-Requested, type: string, jsonPath: .status.summary.memory.requested}
        - {name: Mem-Free, type: string, jsonPath: .status.summary.memory.free}
        - {name: Batch-Pods, type: integer, jsonPath: .status.batchPods}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Policies, type: string, jsonPath: .status.policies, priority: 1}
        - {name: Changed, type: integer, jsonPath: .status.changedValues, priority: 1}
        - {name: Cgroups, type: string, jsonPath: .status.cgroupMode, priority: 1}
        - {name: Driver, type: string, jsonPath: .status.cgroupDriver, priority: 1}
        - {name: Version, type: string, jsonPath: .status.agentVersion, priority: 1}
      schema:
        openAPIV3Schema:
          description: >-
            What sublet lends and has changed on the node of the same name. That node's agent writes it on a real
            change, and at each heartbeat if it has one.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            status:
              description: The agent's latest account of its node.
              type: object
              properties:
                state:
                  description: >-
                    Active: a policy is in force. DryRun: the agent decides but changes nothing. Draining: it is
                    evicting batch or restoring the node. Idle: it is leaving the node untouched.
                  type: string
                  enum: [Active, DryRun, Draining, Idle]
                agentVersion:
                  description: The version of sublet on the node.
                  type: string
                cgroupMode:
                  description: "The node's cgroup version: v1, hybrid or v2."
                  type: string
                cgroupDriver:
                  description: "The kubelet's cgroup driver: systemd or cgroupfs."
                  type: string
                policies:
                  description: The names of the policies that select the node.
                  type: array
                  x-kubernetes-list-type: atomic
                  items: {type: string}
                policyErrors:
                  description: The faults of the policies that the agent could not read.
                  type: array
                  x-kubernetes-list-type: atomic
                  items: {type: string}
                cpuMilli:
                  description: CPU, in millicores. A figure that is not known is left out.
                  type: object
                  properties:
                    capacity: {description: The node's., type: integer, format: int64}
                    lent: {description: What batch uses., type: integer, format: int64}
                    reserved: {description: What pods request of the ordinary resource., type: integer, format: int64}
                    used: {description: What all but batch uses., type: integer, format: int64}
                    lendable:
                      description: What batch could have in all, given what services use.
                      type: integer
                      format: int64
                    advertised:
                      description: The batch resources in the Node's status. They are never below what is requested.
                      type: integer
                      format: int64
                    requested:
                      description: What the pods on the node request of the batch resources.
                      type: integer
                      format: int64
                memoryBytes:
                  description: Memory, in bytes. A figure that is not known is left out.
                  type: object
                  properties:
                    capacity: {description: The node's., type: integer, format: int64}
                    lent: {description: What batch uses., type: integer, format: int64}
                    reserved: {description: What pods request of the ordinary resource., type: integer, format: int64}
                    used: {description: What all but batch uses., type: integer, format: int64}
                    lendable:
                      description: What batch could have in all, given what services use.
                      type: integer
                      format: int64
                    advertised:
                      description: The batch resources in the Node's status. They are never below what is requested.
                      type: integer
                      format: int64
                    requested:
                      description: What the pods on the node request of the batch resources.
                      type: integer
                      format: int64
                summary:
                  description: The same amounts, rounded and with their units, for people to read.
                  type: object
                  properties:
                    cpu:
                      description: The node's cpu.
                      type: object
                      properties:
                        lendable: {description: The amount that is lendable., type: string}
                        advertised: {description: The amount that is advertised., type: string}
                        requested: {description: The amount that is requested., type: string}
                        lent: {description: The amount that is lent., type: string}
                        free: {description: What is advertised and no pod requests. New batch must fit in it., type: string}
                    memory:
                      description: The node's memory.
                      type: object
                      properties:
                        lendable: {description: The amount that is lendable., type: string}
                        advertised: {description: The amount that is advertised., type: string}
                        requested: {description: The amount that is requested., type: string}
                        lent: {description: The amount that is lent., type: string}
                        free: {description: What is advertised and no pod requests. New batch must fit in it., type: string}
                batchPods:
                  description: The number of batch pods on the node.
                  type: integer
                changedValues:
                  description: The number of values that a restore would put back.
                  type: integer
                heartbeat:
                  description: When the agent last wrote, and how soon it will again.
                  type: object
                  # So that the agent's next write removes `missed`.
                  x-kubernetes-map-type: atomic
                  properties:
                    time: {description: By the node's clock., type: string, format: date-time}
                    periodSeconds: {description: Absent when the agent has no heartbeat., type: integer}
                    missed: {description: The controller sets it after three periods of silence., type: boolean}
                views:
                  description: How `sublet status --node` and its like reach the agent, through the API server's proxy.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    pod: {description: The agent's namespace and name., type: string}
                    port: {description: Where a client that does not use TLS is told to upgrade., type: integer}
                    key: {description: What such a client sends. It opens nothing., type: string}
                    tls:
                      description: Absent for an agent that is too old to use TLS.
                      type: object
                      properties:
                        port: {description: Where it listens., type: integer}
                        key: {description: It answers only those who give this. Each start makes another., type: string}
                rollouts:
                  description: What the node has seen of each rollout that it takes part in.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    properties:
                      id: {description: The trial's id in the policy's status., type: string}
                      basisPoints: {description: The share of the step that this is about., type: integer}
                      seconds: {description: How long the node has watched the step., type: integer}
                      withdrawn: {description: Why the node has gone back to the stable revision by itself., type: string}
                      moot: {description: The revision changes nothing on this node., type: boolean}
                      canary:
                        description: What happened to the canary group.
                        type: object
                        properties:
                          members: {description: Its pods here. By nodes it is the node itself., type: integer}
                          notServices:
                            description: The members that are not services or, by nodes, have none. They do not count in the group's size.
                            type: integer
                          oomKills: {description: The members that were hit., type: integer}
                          restarts: {description: The members that were hit., type: integer}
                          evictions: {description: The members that were hit., type: integer}
                          plainHarm: {description: The members that were hit., type: integer}
                          throttling:
                            description: >-
                              Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times the root of the basis
                              points of time lost before the trial, and D the same during the step.
                            type: object
                            properties:
                              known: {description: Those measured before the trial., type: array, items: {type: integer, format: int64}}
                              newcomers: {description: The others. Their B is 1., type: array, items: {type: integer, format: int64}}
                          cpuStall:
                            description: >-
                              Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times the root of the basis
                              points of time lost before the trial, and D the same during the step.
                            type: object
                            properties:
                              known: {description: Those measured before the trial., type: array, items: {type: integer, format: int64}}
                              newcomers: {description: The others. Their B is 1., type: array, items: {type: integer, format: int64}}
                          memoryStall:
                            description: >-
                              Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times the root of the basis
                              points of time lost before the trial, and D the same during the step.
                            type: object
                            properties:
                              known: {description: Those measured before the trial., type: array, items: {type: integer, format: int64}}
                              newcomers: {description: The others. Their B is 1., type: array, items: {type: integer, format: int64}}
                          latency:
                            description: >-
                              Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times the root of the basis
                              points of time lost before the trial, and D the same during the step.
                            type: object
                            properties:
                              known: {description: Those measured before the trial., type: array, items: {type: integer, format: int64}}
                              newcomers: {description: The others. Their B is 1., type: array, items: {type: integer, format: int64}}
                      control:
                        description: What happened to the control group.
                        type: object
                        properties:
                          members: {description: Its pods here. By nodes it is the node itself., type: integer}
                          notServices:
                            description: The members that are not services or, by nodes, have none. They do not count in the group's size.
                            type: integer
                          oomKills: {description: The members that were hit., type: integer}
                          restarts: {description: The members that were hit., type: integer}
                          evictions: {description: The members that were hit., type: integer}
                          plainHarm: {description: The members that were hit., type: integer}
                          throttling:
                            description: >-
                              Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times the root of the basis
                              points of time lost before the trial, and D the same during the step.
                            type: object
                            properties:
                              known: {description: Those measured before the trial., type: array, items: {type: integer, format: int64}}
                              newcomers: {description: The others. Their B is 1., type: array, items: {type: integer, format: int64}}
                          cpuStall:
                            description: >-
                              Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times the root of the basis
                              points of time lost before the trial, and D the same during the step.
                            type: object
                            properties:
                              known: {description: Those measured before the trial., type: array, items: {type: integer, format: int64}}
                              newcomers: {description: The others. Their B is 1., type: array, items: {type: integer, format: int64}}
                          memoryStall:
                            description: >-
                              Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times the root of the basis
                              points of time lost before the trial, and D the same during the step.
                            type: object
                            properties:
                              known: {description: Those measured before the trial., type: array, items: {type: integer, format: int64}}
                              newcomers: {description: The others. Their B is 1., type: array, items: {type: integer, format: int64}}
                          latency:
                            description: >-
                              Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times the root of the basis
                              points of time lost before the trial, and D the same during the step.
                            type: object
                            properties:
                              known: {description: Those measured before the trial., type: array, items: {type: integer, format: int64}}
                              newcomers: {description: The others. Their B is 1., type: array, items: {type: integer, format: int64}}
                usage:
                  description: Mean use since the report before. Only an agent with --report-usage writes it.
                  type: object
                  properties:
                    time:
                      description: When it was written, by the node's clock.
                      type: string
                      format: date-time
                    cpuMilli:
                      description: The whole machine's CPU, in millicores.
                      type: integer
                      format: int64
                    memoryBytes:
                      description: The whole machine's memory, without page cache.
                      type: integer
                      format: int64
                    pods:
                      description: Each pod that has been measured.
                      type: array
                      x-kubernetes-list-type: atomic
                      items:
                        type: object
                        properties:
                          namespace: {description: The pod's namespace., type: string}
                          name: {description: The pod's name., type: string}
                          cpuMilli: {description: Its CPU., type: integer, format: int64}
                          memoryBytes: {description: Its memory without page cache., type: integer, format: int64}
                batchUsage:
                  description: Running totals for each namespace whose batch has lately run here.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    since: {description: When the agent began to count., type: string, format: date-time}
                    namespaces:
                      description: The totals.
                      type: array
                      maxItems: 1000
                      x-kubernetes-list-type: atomic
                      items:
                        type: object
                        properties:
                          namespace: {description: The namespace., type: string}
                          usedCoreSeconds: {description: "CPU time, from the cgroups' counters.", type: number}
                          requestedCoreSeconds: {description: "Batch CPU that running pods requested, summed over time.", type: number}
                          usedGibSeconds: {description: "Memory without page cache, summed over time.", type: number}
                          requestedGibSeconds: {description: "Batch memory that running pods requested, summed over time.", type: number}
                          lostCoreSeconds: {description: The CPU time of the pods that were evicted., type: number}
                          evictions: {description: The number of pods that agents evicted or killed., type: number}
                settings:
                  description: What became of each setting that the policies ask for.
                  type: array
                  maxItems: 32
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required: [name, state]
                    properties:
                      name:
                        description: The setting.
                        type: string
                      state:
                        description: >-
                          Applied: as asked. Replaced: by the mechanism that the reason names. Unsupported: this node
                          cannot do it. Failed: the write did not succeed.
                        type: string
                        enum: [Applied, Replaced, Unsupported, Failed]
                      targets:
                        description: The number of cgroups on which it is in this state.
                        type: integer
                      reason:
                        description: Why it is in this state.
                        type: string
---
# A template, because Helm never upgrades the files in crds/. It has no defaults: policies are overlaid field by field,
# so a field that is left out must stay left out.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: qospolicies.sublet.io
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  group: sublet.io
  scope: Cluster
  names: {kind: QoSPolicy, listKind: QoSPolicyList, plural: qospolicies, singular: qospolicy, categories: [sublet]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Priority, type: integer, jsonPath: .spec.priority}
        - {name: Nodes, type: string, jsonPath: .spec.nodeSelector}
        - {name: Exempt, type: boolean, jsonPath: .spec.exempt}
        - {name: Drain, type: boolean, jsonPath: .spec.drain}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Step, type: string, jsonPath: .status.step}
        - {name: Message, type: string, jsonPath: .status.message}
        - {name: Namespaces, type: string, jsonPath: .spec.namespaces, priority: 1}
        - {name: Pods, type: string, jsonPath: .spec.podSelector, priority: 1}
      schema:
        openAPIV3Schema:
          description: >-
            Says what sublet lends on the nodes that it selects, and when that is taken back. A node that no policy
            selects, or only pod-scoped ones, is left untouched. Those that select a node are overlaid field by field:
            the higher priority wins, and then the name that sorts first.
          type: object
          x-kubernetes-validations:
            - rule: "!self.?spec.rollout.hasValue() || oldSelf.?spec.rollout.hasValue() || has(oldSelf.status)"
              fieldPath: .spec.rollout
              message: no controller has recorded this policy's settings, so steps would take it out of force; start the controller first
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata:
              type: object
              properties:
                name: {type: string, maxLength: 63}
            status:
              description: Which revision is in force, and how a rollout stands. The controller and `sublet rollout` write it.
              type: object
              properties:
                version: {description: The version of this format., type: integer}
                observedGeneration: {description: The generation of the spec that this is about., type: integer, format: int64}
                phase:
                  description: Waiting is a step that has been held for long enough, with too little evidence.
                  type: string
                  enum: [Complete, Progressing, Waiting, Paused, RolledBack, Aborted]
                step: {description: "The step and the number of steps, like 1/3.", type: string}
                message: {description: What is awaited or was decided., type: string}
                stable:
                  description: The revision of all that are not in the canary.
                  type: object
                  properties:
                    revision: {description: Its number., type: integer}
                    settings:
                      description: The spec that it had, without the fields that act at once.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                canary:
                  description: The revision on trial.
                  type: object
                  properties:
                    revision: {description: Its number., type: integer}
                    settings:
                      description: The spec that it had, without the fields that act at once.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    id: {description: It decides who is drawn and names the trial in NodeReports., type: string}
                    by: {description: What is drawn., type: string, enum: [pods, nodes]}
                    basisPoints: {description: The share that is drawn. 10000 is all., type: integer}
                    holdMilliseconds: {description: How long the step lasts., type: integer, format: int64}
                    step: {description: The step. The first is 1., type: integer}
                    steps: {description: The number of steps., type: integer}
                rejected: {description: A digest of the settings that are not tried again without a retry., type: string}
                evidence:
                  description: The latest comparison of the canary with the control group.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    properties:
                      signal: {description: What was compared., type: string}
                      verdict: {description: The canary's., type: string, enum: [NoWorse, Unclear, Worse, Unmeasured, Ignored]}
                      canary: {description: Its mean share of time lost or the members that were hit., type: string}
                      control: {description: The same of the control group., type: string}
                      ratio: {description: How many times more the canary's loss has grown. Its likely range follows., type: string}
                history:
                  description: The last ten revisions that ended, the oldest first.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    properties:
                      revision: {description: Its number., type: integer}
                      outcome: {description: "RolledOut, RolledBack, Aborted or Superseded.", type: string}
                      time: {description: When it ended., type: string, format: date-time}
                      reason: {description: Why., type: string}
                conditions:
                  description: Progressing, RolledOut and RolledBack, for `kubectl wait`.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {description: The condition., type: string}
                      status: {description: True or False., type: string}
                      reason: {description: The phase., type: string}
                      lastTransitionTime: {description: When the status last changed., type: string, format: date-time}
                      observedGeneration: {description: The generation of the spec., type: integer, format: int64}
            spec:
              # Made from src/ by scripts/manifests. Do not edit.
              description: "Every field is optional, and an empty spec lends on every node with the default settings. With podSelector or namespaces a policy is for pods, and besides selectors and priority may set only cpu.batchPriority, memory.gracePeriod, eviction.protected, lending.keepRequests, latency, admission and exempt."
              x-kubernetes-validations:
                - rule: "!has(self.admission) || !(has(self.nodeSelector) || has(self.nodeNames))"
                  message: "a new pod has no node yet; remove nodeSelector and nodeNames"
                  fieldPath: ".admission"
                  reason: "FieldValueForbidden"
                - rule: "has(self.namespaces) || !self.?admission.cap.hasValue()"
                  message: "this is for each of some namespaces; add namespaces"
                  fieldPath: ".admission.cap"
                  reason: "FieldValueForbidden"
                - rule: "has(self.namespaces) || !self.?admission.weight.hasValue()"
                  message: "this is for each of some namespaces; add namespaces"
                  fieldPath: ".admission.weight"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?annotations.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".annotations"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?canaries.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".canaries"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?classes.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".classes"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?cpu.burst.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".cpu.burst"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?cpu.cap.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".cpu.cap"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?cpu.suppress.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".cpu.suppress"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?drain.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".drain"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.batchMemoryUsage.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.batchMemoryUsage"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.conditionHold.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.conditionHold"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.cpuStarvation.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.cpuStarvation"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.cpuUsage.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.cpuUsage"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.memoryLimit.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.memoryLimit"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.memoryPressure.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.memoryPressure"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.memoryStall.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.memoryStall"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.memoryUsage.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.memoryUsage"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.memoryWatermark.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.memoryWatermark"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.numaLentMemory.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.numaLentMemory"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.numaMemoryPressure.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.numaMemoryPressure"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.numaUnplaced.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.numaUnplaced"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.ownerInterval.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.ownerInterval"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.perMinute.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.perMinute"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.podAnnotations.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.podAnnotations"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.reclaimedResources.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.reclaimedResources"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.rssOveruse.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".eviction.rssOveruse"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?io.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".io"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.average.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.average"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.batchBy.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.batchBy"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuCeiling.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.cpuCeiling"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuEvictionFloor.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.cpuEvictionFloor"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuFixedAmount.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.cpuFixedAmount"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuFormula.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.cpuFormula"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuMargin.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.cpuMargin"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuReserve.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.cpuReserve"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.enabled.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.enabled"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryCeiling.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.memoryCeiling"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryEvictionFloor.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.memoryEvictionFloor"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryFixedAmount.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.memoryFixedAmount"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryFormula.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.memoryFormula"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryMargin.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.memoryMargin"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryReserve.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.memoryReserve"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.resourceNames.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.resourceNames"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.warmUp.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".lending.warmUp"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.batchSwap.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".memory.batchSwap"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.enabled.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".memory.enabled"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.evictAt.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".memory.evictAt"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.holdAt.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".memory.holdAt"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.killAt.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".memory.killAt"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.kubeletEvictionSoft.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".memory.kubeletEvictionSoft"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.longestHold.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".memory.longestHold"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.qos.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".memory.qos"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.reclaimAt.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".memory.reclaimAt"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.workingSets.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".memory.workingSets"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?numa.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".numa"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?processes.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".processes"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?rollout.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".rollout"
                  reason: "FieldValueForbidden"
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?system.hasValue()"
                  message: "this is set for a whole node; move it to a policy without podSelector and namespaces"
                  fieldPath: ".system"
                  reason: "FieldValueForbidden"
                - rule: "has(self.podSelector) || has(self.namespaces) || !self.?admission.hasValue()"
                  message: "this is for some pods; add a podSelector or namespaces"
                  fieldPath: ".admission"
                  reason: "FieldValueForbidden"
                - rule: "has(self.podSelector) || has(self.namespaces) || !self.?eviction.protected.hasValue()"
                  message: "this is for some pods; add a podSelector or namespaces"
                  fieldPath: ".eviction.protected"
                  reason: "FieldValueForbidden"
                - rule: "has(self.podSelector) || has(self.namespaces) || !self.?latency.hasValue()"
                  message: "this is for some pods; add a podSelector or namespaces"
                  fieldPath: ".latency"
                  reason: "FieldValueForbidden"
                - rule: "has(self.podSelector) || has(self.namespaces) || !self.?lending.keepRequests.hasValue()"
                  message: "this is for some pods; add a podSelector or namespaces"
                  fieldPath: ".lending.keepRequests"
                  reason: "FieldValueForbidden"
              type: "object"
              properties:
                admission:
                  description: "Changes the selected pods as they are created, usually to turn them into batch. It needs the controller. Existing pods, static and system-critical pods, and those in kube-system or sublet's own namespace are never changed."
                  type: "object"
                  properties:
                    annotations:
                      description: "Annotations to set."
                      type: "object"
                      maxProperties: 64
                      additionalProperties:
                        type: "string"
                      x-kubernetes-validations:
                        - rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))"
                          message: "write each key as a label's name, like \"team\" or \"example.com/team\""
                    cap:
                      description: "The most batch resources that the unfinished pods of each of the policy's namespaces may request together. The webhook refuses a pod that would go past it. An amount that is not set is taken from the namespace's ResourceQuotas."
                      type: "object"
                      properties:
                        cpu:
                          description: "The most batch CPU."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self >= 0 && self <= 1000000 : self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})? *$') && quantity(self.trim()).isGreaterThan(quantity('-1m')) && !quantity(self.trim()).isGreaterThan(quantity('1000000'))"
                              message: "write an amount of CPU from 0m to 1000000 cores, like \"2\" or \"500m\""
                        memory:
                          description: "The most batch memory."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self >= 0 : self.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')"
                              message: "write an amount of memory, like \"512Mi\" or \"4Gi\""
                    defaultRequest:
                      description: "What an onboarded pod requests of a resource for which it states no amount. It is never a limit."
                      type: "object"
                      properties:
                        cpu:
                          description: "The batch CPU. The default is 100m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self >= 0 && self <= 4096 : self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})? *$') && quantity(self.trim()).isGreaterThan(quantity('-1m')) && !quantity(self.trim()).isGreaterThan(quantity('4096'))"
                              message: "write an amount of CPU from 0m to 4096 cores, like \"2\" or \"500m\""
                        memory:
                          description: "The batch memory. The default is 200Mi."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self >= 0 : self.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')"
                              message: "write an amount of memory, like \"512Mi\" or \"4Gi\""
                    labels:
                      description: "Labels to set."
                      type: "object"
                      maxProperties: 64
                      additionalProperties:
                        type: "string"
                        maxLength: 63
                        pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"
                      x-kubernetes-validations:
                        - rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))"
                          message: "write each key as a label's name, like \"team\" or \"example.com/team\""
                    namespaceSelector:
                      description: "Only the pods of namespaces with these labels are changed."
                      type: "object"
                      properties:
                        matchExpressions:
                          description: "Requirements that must all be met."
                          type: "array"
                          x-kubernetes-list-type: "atomic"
                          items:
                            x-kubernetes-validations:
                              - rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                                message: "In and NotIn need values, and Exists and DoesNotExist take none"
                            type: "object"
                            required:
                              - "key"
                              - "operator"
                            properties:
                              key:
                                description: "The label's name."
                                type: "string"
                                maxLength: 317
                                pattern: "^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                              operator:
                                description: "How the label is tested. NotIn also matches where the label is absent."
                                type: "string"
                                enum:
                                  - "In"
                                  - "NotIn"
                                  - "Exists"
                                  - "DoesNotExist"
                              values:
                                description: "At least one for In and NotIn, and none for Exists and DoesNotExist."
                                type: "array"
                                x-kubernetes-list-type: "atomic"
                                items:
                                  type: "string"
                                  maxLength: 63
                                  pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"
                          maxItems: 64
                        matchLabels:
                          description: "Labels that must all be present, with these values."
                          type: "object"
                          maxProperties: 64
                          additionalProperties:
                            type: "string"
                            maxLength: 63
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"
                          x-kubernetes-validations:
                            - rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))"
                              message: "write each key as a label's name, like \"team\" or \"example.com/team\""
                      x-kubernetes-map-type: "atomic"
                    onboard:
                      description: "`always` labels each pod as batch and turns its cpu and memory into batch resources. `byPriorityBand` only turns the resources, and only for pods in Koordinator's batch priority band, which is 5000 to 5999. `never` overrules a lower-priority policy that would onboard the pods. If it is unset, no pod is onboarded."
                      type: "string"
                      enum:
                        - "always"
                        - "never"
                        - "byPriorityBand"
                    overflowAfter:
                      description: "How long an onboarded pod may stay Pending before it is replaced by one on ordinary resources, from 0s to 24h. The default is 1m."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                          message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                    ownerless:
                      description: "Whether to onboard pods that have no controller, such as a CI runner's. Nothing replaces such a pod when it is evicted. The default is false."
                      type: "boolean"
                    percent:
                      description: "The share of the selected pods that is changed, drawn at random. The default is 100%."
                      type: "string"
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                          message: "write a percentage from 0% to 100%, with its % sign"
                    priorityClassName:
                      description: "The PriorityClass to give the pods. By default, an onboarded pod that names none gets `sublet-batch`, even if the cluster has a default class with a higher priority. With `\"\"`, each pod keeps what it has."
                      type: "string"
                      maxLength: 253
                      pattern: "^$|^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                    resourceNames:
                      description: "Which resource names the pods get. Their nodes must advertise the same ones, through `lending.resourceNames`. With `reclaimed`, the request and the limit both become the larger of the two. The default is batch."
                      type: "string"
                      enum:
                        - "batch"
                        - "reclaimed"
                    schedulerName:
                      description: "The scheduler to give the pods."
                      type: "string"
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                    weight:
                      description: "The share that each of the policy's namespaces gets, relative to other namespaces, when the lendable resources are not enough for all, from 1 to 1000. The default is 1."
                      type: "integer"
                      minimum: 1
                      maximum: 1000
                    whenFull:
                      description: "What happens to a pod for which no node has enough batch resources free. With `overflow`, it runs on ordinary resources. With `wait`, it stays Pending until there are enough. The default is overflow."
                      type: "string"
                      enum:
                        - "overflow"
                        - "wait"
                annotations:
                  description: "A pod can ask for its own CPU burst or memory QoS with two of Koordinator's annotations, which contain JSON. An annotation overrules the canaries and the policy, within the bounds set here. One that is malformed or out of range is ignored, and its pod gets the event `AnnotationIgnored`. In `koordinator.sh/cpuBurst`, sublet reads `policy`, `cpuBurstPercent`, `cfsQuotaBurstPercent` and `cfsQuotaBurstPeriodSeconds`. In `koordinator.sh/memoryQOS`, it reads `policy`, `minLimitPercent`, `lowLimitPercent`, `throttlingPercent`, `wmarkRatio`, `wmarkScalePermill` and `oomKillGroup`."
                  type: "object"
                  properties:
                    cpuBurst:
                      description: "The most that a bounded annotation can ask for. A field that you leave out comes from cpu.burst."
                      type: "object"
                      properties:
                        amount:
                          description: "How much unused quota a container can save up, as a share of its CPU limit. The kernel allows at most 100%, so a higher value counts as 100%. The default is 100%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 10000.0"
                              message: "write a percentage from 0% to 10000%, with its % sign"
                        budget:
                          description: "How long a container can run at its highest raised quota without a break, up to 24h, or unlimited. Use above the limit spends this time, and use under 60% of the limit earns it back. A container starts with half of it. The default is 5m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self == 'unlimited' || self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        ceiling:
                          description: "The highest that a quota is scaled to, as a share of the limit. The default is 300%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 99.99 && double(self.find('[0-9.]+')) <= 10000.0"
                              message: "write a percentage from 100% to 10000%, with its % sign"
                        mode:
                          description: "`kernel` lets a container spend quota that it left unused, and needs Linux 5.14. `scale` raises its quota by a fifth whenever it has been throttled, at most once a second. `both` does both. The default is none."
                          type: "string"
                          enum:
                            - "none"
                            - "kernel"
                            - "scale"
                            - "both"
                    memoryQoS:
                      description: "The most that a bounded annotation can ask for. A field that you leave out comes from the pod's class in memory.qos."
                      type: "object"
                      properties:
                        enabled:
                          description: "Whether these pods get memory QoS at all."
                          type: "boolean"
                        high:
                          description: "Where a container is throttled (`memory.high`), between its request and its limit. 50% is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted for five minutes."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        low:
                          description: "The share of the request that is reclaimed only when nothing else is left."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        min:
                          description: "The share of the request that is never reclaimed."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        oomGroup:
                          description: "What is killed along with an OOM victim. `class` means every pod in the Burstable or BestEffort cgroup, and is skipped while a system, static or exempt pod is among them. The default is unchanged."
                          type: "string"
                          enum:
                            - "unchanged"
                            - "process"
                            - "container"
                            - "pod"
                            - "class"
                        reclaimAt:
                          description: "The share of its limit at which a container's page cache is reclaimed in the background, every 5 s. It needs Linux 5.19."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        reclaimStep:
                          description: "How far below `reclaimAt` the background reclaim goes, as a share of the container's limit."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                    use:
                      description: "`bounded` lets an annotation ask for less than the policy gives, but not for more. `trusted` gives it what it asks for. `ignored` gives it no effect. The default is bounded."
                      type: "string"
                      enum:
                        - "bounded"
                        - "trusted"
                        - "ignored"
                canaries:
                  description: "A list of up to 8 canaries, each of which gives a fixed share of some pods different settings for CPU burst or memory QoS. Unlike a rollout's canary, these stay until you change them. If a pod is in several, the higher-priority policy wins, and within one policy the later canary. On a plain host, a workload's namespace is `run` or `host`."
                  type: "array"
                  x-kubernetes-list-type: "map"
                  items:
                    x-kubernetes-validations:
                      - rule: "has(self.cpuBurst) || has(self.memoryQoS)"
                        message: "it changes nothing; give cpuBurst or memoryQoS"
                    type: "object"
                    required:
                      - "name"
                      - "percent"
                    properties:
                      cpuBurst:
                        description: "Values that replace those in `cpu.burst`. A field that you leave out comes from there."
                        type: "object"
                        properties:
                          amount:
                            description: "How much unused quota a container can save up, as a share of its CPU limit. The kernel allows at most 100%, so a higher value counts as 100%. The default is 100%."
                            type: "string"
                            maxLength: 16
                            x-kubernetes-validations:
                              - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 10000.0"
                                message: "write a percentage from 0% to 10000%, with its % sign"
                          budget:
                            description: "How long a container can run at its highest raised quota without a break, up to 24h, or unlimited. Use above the limit spends this time, and use under 60% of the limit earns it back. A container starts with half of it. The default is 5m."
                            x-kubernetes-int-or-string: true
                            maxLength: 32
                            x-kubernetes-validations:
                              - rule: "type(self) == int ? self == 0 : self == 'unlimited' || self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                                message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                          ceiling:
                            description: "The highest that a quota is scaled to, as a share of the limit. The default is 300%."
                            type: "string"
                            maxLength: 16
                            x-kubernetes-validations:
                              - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 99.99 && double(self.find('[0-9.]+')) <= 10000.0"
                                message: "write a percentage from 100% to 10000%, with its % sign"
                          mode:
                            description: "`kernel` lets a container spend quota that it left unused, and needs Linux 5.14. `scale` raises its quota by a fifth whenever it has been throttled, at most once a second. `both` does both. The default is none."
                            type: "string"
                            enum:
                              - "none"
                              - "kernel"
                              - "scale"
                              - "both"
                      memoryQoS:
                        description: "Values that replace those of the pod's class in `memory.qos`, for batch too. Add `enabled: true` if that class has memory QoS off."
                        type: "object"
                        properties:
                          enabled:
                            description: "Whether these pods get memory QoS at all."
                            type: "boolean"
                          high:
                            description: "Where a container is throttled (`memory.high`), between its request and its limit. 50% is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted for five minutes."
                            type: "string"
                            maxLength: 16
                            x-kubernetes-validations:
                              - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                message: "write a percentage from 0% to 100%, with its % sign"
                          low:
                            description: "The share of the request that is reclaimed only when nothing else is left."
                            type: "string"
                            maxLength: 16
                            x-kubernetes-validations:
                              - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                message: "write a percentage from 0% to 100%, with its % sign"
                          min:
                            description: "The share of the request that is never reclaimed."
                            type: "string"
                            maxLength: 16
                            x-kubernetes-validations:
                              - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                message: "write a percentage from 0% to 100%, with its % sign"
                          oomGroup:
                            description: "What is killed along with an OOM victim. `class` means every pod in the Burstable or BestEffort cgroup, and is skipped while a system, static or exempt pod is among them. The default is unchanged."
                            type: "string"
                            enum:
                              - "unchanged"
                              - "process"
                              - "container"
                              - "pod"
                              - "class"
                          reclaimAt:
                            description: "The share of its limit at which a container's page cache is reclaimed in the background, every 5 s. It needs Linux 5.19."
                            type: "string"
                            maxLength: 16
                            x-kubernetes-validations:
                              - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                message: "write a percentage from 0% to 100%, with its % sign"
                          reclaimStep:
                            description: "How far below `reclaimAt` the background reclaim goes, as a share of the container's limit."
                            type: "string"
                            maxLength: 16
                            x-kubernetes-validations:
                              - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                message: "write a percentage from 0% to 100%, with its % sign"
                      name:
                        description: "The canary's name. Renaming a canary picks different pods."
                        type: "string"
                        maxLength: 63
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      namespaces:
                        description: "The namespaces to draw from. Left out, all."
                        type: "array"
                        x-kubernetes-list-type: "atomic"
                        items:
                          type: "string"
                          maxLength: 63
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                        minItems: 1
                      percent:
                        description: "The share of the selected pods. Raising it keeps the pods that are already picked."
                        type: "string"
                        maxLength: 16
                        x-kubernetes-validations:
                          - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                            message: "write a percentage from 0% to 100%, with its % sign"
                      podSelector:
                        description: "The pods to draw from, by their labels. Left out or empty, all."
                        type: "object"
                        properties:
                          matchExpressions:
                            description: "Requirements that must all be met."
                            type: "array"
                            x-kubernetes-list-type: "atomic"
                            items:
                              x-kubernetes-validations:
                                - rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                                  message: "In and NotIn need values, and Exists and DoesNotExist take none"
                              type: "object"
                              required:
                                - "key"
                                - "operator"
                              properties:
                                key:
                                  description: "The label's name."
                                  type: "string"
                                  maxLength: 317
                                  pattern: "^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                                operator:
                                  description: "How the label is tested. NotIn also matches where the label is absent."
                                  type: "string"
                                  enum:
                                    - "In"
                                    - "NotIn"
                                    - "Exists"
                                    - "DoesNotExist"
                                values:
                                  description: "At least one for In and NotIn, and none for Exists and DoesNotExist."
                                  type: "array"
                                  x-kubernetes-list-type: "atomic"
                                  items:
                                    type: "string"
                                    maxLength: 63
                                    pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"
                            maxItems: 64
                          matchLabels:
                            description: "Labels that must all be present, with these values."
                            type: "object"
                            maxProperties: 64
                            additionalProperties:
                              type: "string"
                              maxLength: 63
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"
                            x-kubernetes-validations:
                              - rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))"
                                message: "write each key as a label's name, like \"team\" or \"example.com/team\""
                        x-kubernetes-map-type: "atomic"
                  x-kubernetes-list-map-keys:
                    - "name"
                  maxItems: 8
                classes:
                  description: "Which pods are batch."
                  type: "object"
                  properties:
                    by:
                      description: "What can make a pod batch: a request for a batch resource, the label `sublet.io/class`, Koordinator's QoS label or Katalyst's QoS annotation. By default all four count, and if they disagree, the first in that order wins. A static pod is never batch."
                      type: "array"
                      x-kubernetes-list-type: "atomic"
                      items:
                        type: "string"
                        enum:
                          - "request"
                          - "label"
                          - "koordinatorLabel"
                          - "katalystAnnotation"
                cpu:
                  description: "How batch gives way on the CPUs, and how services can burst."
                  type: "object"
                  properties:
                    batchPriority:
                      description: "`idle` runs batch only when nothing else wants the CPU. `weight` gives batch a low CPU weight, as Kubernetes does. `unchanged` leaves its priority alone. The default is idle."
                      type: "string"
                      enum:
                        - "idle"
                        - "weight"
                        - "unchanged"
                    burst:
                      description: "Lets a service with a CPU limit run past it in a spike. Batch, static and exempt pods get no burst. Nor do pods labelled `sublet.io/class: system`, or with Koordinator's QoS classes LSE and LSR, which have CPUs of their own. On a plain host it is for services whose cgroup has a quota. The kernel refuses a quota below the burst, so turn burst off before you write a lower quota to a cgroup yourself."
                      type: "object"
                      properties:
                        amount:
                          description: "How much unused quota a container can save up, as a share of its CPU limit. The kernel allows at most 100%, so a higher value counts as 100%. The default is 100%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 10000.0"
                              message: "write a percentage from 0% to 10000%, with its % sign"
                        budget:
                          description: "How long a container can run at its highest raised quota without a break, up to 24h, or unlimited. Use above the limit spends this time, and use under 60% of the limit earns it back. A container starts with half of it. The default is 5m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self == 'unlimited' || self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        ceiling:
                          description: "The highest that a quota is scaled to, as a share of the limit. The default is 300%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 99.99 && double(self.find('[0-9.]+')) <= 10000.0"
                              message: "write a percentage from 100% to 10000%, with its % sign"
                        decayAfter:
                          description: "A raised quota falls by a fifth whenever it has not been needed this long, up to 1h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        mode:
                          description: "`kernel` lets a container spend quota that it left unused, and needs Linux 5.14. `scale` raises its quota by a fifth whenever it has been throttled, at most once a second. `both` does both. The default is none."
                          type: "string"
                          enum:
                            - "none"
                            - "kernel"
                            - "scale"
                            - "both"
                        nodeThreshold:
                          description: "Raised quotas come down while services use this share of the node's CPUs. At 50%, quotas rise only below 45%. The default is 50%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                    cap:
                      description: "The CPU cap, which limits all batch together while services wait for a CPU because of it."
                      type: "object"
                      properties:
                        enabled:
                          description: "Whether batch is ever capped. The default is true."
                          type: "boolean"
                        minimum:
                          description: "The lowest cap, from 10m to 4096 cores. The default is 100m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self >= 1 && self <= 4096 : self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})? *$') && quantity(self.trim()).isGreaterThan(quantity('9m')) && !quantity(self.trim()).isGreaterThan(quantity('4096'))"
                              message: "write an amount of CPU from 10m to 4096 cores, like \"2\" or \"500m\""
                        serviceWait:
                          description: "By how many percentage points a service's wait for a CPU must exceed its allowance before batch is capped, from 1% to 100%. The default is 5%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 0.99 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 1% to 100%, with its % sign"
                    suppress:
                      description: "Keeps the whole node's CPU use below a threshold at all times, as Koordinator does. The BestEffort cgroup gets `capacity * threshold - use of everything else`. With 10 cores, a threshold of 65% and 4 cores in use, it gets 2.5. That amount falls at once, and rises by a tenth of the node each second. It also limits BestEffort pods that are not batch, so first give kube-proxy and the like a CPU request. A batch pod that also has ordinary requests is not BestEffort, and gets the same amount for itself, so such pods can together exceed the threshold. Two annotations on the Node can keep more from batch. `node.koordinator.sh/reservation` is like `{\"resources\": {\"cpu\": \"2\", \"memory\": \"4Gi\"}, \"reservedCPUs\": \"0-3\"}`, and also lowers what is lendable. `node.koordinator.sh/system-qos-resource` is like `{\"cpuset\": \"0-1\"}`."
                      type: "object"
                      properties:
                        by:
                          description: "`quota` gives the cgroup a CPU quota, which replaces batch pods' own CPU limits. `cpuset` confines it to at least 2 whole CPUs, avoiding those that the kubelet has assigned exclusively. On cgroup v1, a cpuset reaches a container only once it is running, and never an init container. The default is none."
                          type: "string"
                          enum:
                            - "none"
                            - "quota"
                            - "cpuset"
                        minimum:
                          description: "The share of the CPUs that the cgroup always gets. Set it to 5% or so, because with no minimum a pod can take very long to start. The default is 0%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        threshold:
                          description: "The share of the CPUs that the whole node may use. The default is 65%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                drain:
                  description: "Takes sublet off the selected nodes: it stops lending, evicts every pod that requests batch resources, and puts back every value. Unlike kubectl drain, it evicts no service. It overrules exempt. The default is false."
                  type: "boolean"
                eviction:
                  description: "A plugin is one reason to evict, with its own threshold. The default plugins are enough for most clusters, and the others mainly reproduce Koordinator's and Katalyst's behaviour. Two plugins never evict for the same shortage, and a pod or node that has not been measured triggers none. With `memory.enabled: false`, only the plugins that you turn on by name evict. Logs write a name like `memoryPressure` as `memory-pressure`."
                  type: "object"
                  properties:
                    batchMemoryUsage:
                      description: "Evicts batch when the node's memory use reaches `at`, as Koordinator does. sublet's own rule is `memoryPressure`."
                      x-kubernetes-validations:
                        - rule: "!has(self.until) || (has(self.at) && ( !self.at.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !self.until.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.until.find('[0-9.]+')) <= double(self.at.find('[0-9.]+'))))"
                          message: "give at too, and keep until <= at"
                          fieldPath: ".until"
                      type: "object"
                      properties:
                        at:
                          description: "Start evicting at this share of the node's capacity. The default is 70%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        enabled:
                          description: "Whether the plugin runs. The default is false."
                          type: "boolean"
                        gracePeriod:
                          description: "The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        graceRule:
                          description: "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used. The default is atMost."
                          type: "string"
                          enum:
                            - "atMost"
                            - "exactly"
                            - "podsOwn"
                        highestPriority:
                          description: "A pod that has opted in is never evicted if its priority is above this. A pod without a priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is 5999."
                          type: "integer"
                          minimum: -2147483648
                          maximum: 2147483647
                          format: "int32"
                        order:
                          description: "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`, and can take a service before batch. The default is leastWork."
                          type: "string"
                          enum:
                            - "leastWork"
                            - "largest"
                            - "priority"
                            - "busiest"
                            - "evictionPriority"
                        pause:
                          description: "How long the plugin waits after it has evicted, from 0s to 1h. The default is 4s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        severity:
                          description: "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once. The default is hard."
                          type: "string"
                          enum:
                            - "soft"
                            - "hard"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 0s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        until:
                          description: "Stop evicting at this use. By default it is two points below `at`, which you must give in the same policy."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        victims:
                          description: "Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs. The default is batch."
                          type: "string"
                          enum:
                            - "batch"
                            - "optedIn"
                            - "shared"
                        wholePercents:
                          description: "Round the use down to a whole percent, as Koordinator does. The default is false."
                          type: "boolean"
                    conditionHold:
                      description: "How long the Node's BatchPressure condition outlasts the pressure, from 0s to 1h. The default is 1m."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                          message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                    cpuStarvation:
                      description: "Evicts some batch while batch as a whole can get too little of the CPU that it requests, so that the remaining jobs make progress."
                      x-kubernetes-validations:
                        - rule: "!has(self.until) || (has(self.at) && ( !self.at.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !self.until.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.until.find('[0-9.]+')) >= double(self.at.find('[0-9.]+'))))"
                          message: "give at too, and keep until >= at"
                          fieldPath: ".until"
                      type: "object"
                      properties:
                        at:
                          description: "Start evicting when batch can get only this share of the CPU that it requests. The default is 20%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        busy:
                          description: "Evict only if batch uses this share of the CPU that it can get. This is ignored while it can get under one core. The default is 90%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        enabled:
                          description: "Whether the plugin runs. The default is false."
                          type: "boolean"
                        evict:
                          description: "How much to evict. If batch requests 100 cores and can get 10, and `until` is 20%, then `excess` evicts 50 cores of requests, which reaches that share. `shortfall` evicts only the 10 cores that are lacking, as Koordinator does. The default is excess."
                          type: "string"
                          enum:
                            - "excess"
                            - "shortfall"
                        gracePeriod:
                          description: "The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        graceRule:
                          description: "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used. The default is atMost."
                          type: "string"
                          enum:
                            - "atMost"
                            - "exactly"
                            - "podsOwn"
                        highestPriority:
                          description: "A pod that has opted in is never evicted if its priority is above this. A pod without a priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is 5999."
                          type: "integer"
                          minimum: -2147483648
                          maximum: 2147483647
                          format: "int32"
                        order:
                          description: "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`, and can take a service before batch. The default is leastWork."
                          type: "string"
                          enum:
                            - "leastWork"
                            - "largest"
                            - "priority"
                            - "busiest"
                            - "evictionPriority"
                        pause:
                          description: "How long the plugin waits after it has evicted, from 0s to 1h. The default is 0s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        severity:
                          description: "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once. The default is soft."
                          type: "string"
                          enum:
                            - "soft"
                            - "hard"
                        supply:
                          description: "How to measure the CPU that batch can get: what is `available` to it now, or what is `lendable`. The default is available."
                          type: "string"
                          enum:
                            - "available"
                            - "lendable"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 5m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        until:
                          description: "Stop evicting at this share. By default it equals `at`, which you must give in the same policy."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        victims:
                          description: "Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs. The default is batch."
                          type: "string"
                          enum:
                            - "batch"
                            - "optedIn"
                            - "shared"
                    cpuUsage:
                      description: "Evicts pods that opt in, services included, when the node's CPU use reaches `at`."
                      x-kubernetes-validations:
                        - rule: "!has(self.until) || (has(self.at) && ( !self.at.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !self.until.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.until.find('[0-9.]+')) <= double(self.at.find('[0-9.]+'))))"
                          message: "give at too, and keep until <= at"
                          fieldPath: ".until"
                      type: "object"
                      properties:
                        at:
                          description: "Start evicting at this share of the node's capacity. The default is 70%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        enabled:
                          description: "Whether the plugin runs. The default is false."
                          type: "boolean"
                        gracePeriod:
                          description: "The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        graceRule:
                          description: "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used. The default is atMost."
                          type: "string"
                          enum:
                            - "atMost"
                            - "exactly"
                            - "podsOwn"
                        highestPriority:
                          description: "A pod that has opted in is never evicted if its priority is above this. A pod without a priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is 5999."
                          type: "integer"
                          minimum: -2147483648
                          maximum: 2147483647
                          format: "int32"
                        order:
                          description: "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`, and can take a service before batch. The default is leastWork."
                          type: "string"
                          enum:
                            - "leastWork"
                            - "largest"
                            - "priority"
                            - "busiest"
                            - "evictionPriority"
                        pause:
                          description: "How long the plugin waits after it has evicted, from 0s to 1h. The default is 20s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        severity:
                          description: "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once. The default is hard."
                          type: "string"
                          enum:
                            - "soft"
                            - "hard"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        until:
                          description: "Stop evicting at this use. By default it is two points below `at`, which you must give in the same policy."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        victims:
                          description: "Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs. The default is optedIn."
                          type: "string"
                          enum:
                            - "batch"
                            - "optedIn"
                            - "shared"
                        wholePercents:
                          description: "Round the use down to a whole percent, as Koordinator does. The default is false."
                          type: "boolean"
                    memoryLimit:
                      description: "Evicts a batch pod that uses more than 106% of its own memory limit, plus 16Mi. That happens if the pod grew before sublet could write the limit."
                      type: "object"
                      properties:
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 0s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                    memoryPressure:
                      description: "Evicts batch at memory.evictAt. When the kernel is about to kill, the tolerance is ignored."
                      type: "object"
                      properties:
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 0s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                    memoryStall:
                      description: "Evicts while memory is 95% full, page cache included, and services stall on it. It frees 1% of the memory, and then pauses. It needs pressure stall information."
                      type: "object"
                      properties:
                        at:
                          description: "The share of the time that a service must stall, from 1% to 100%. The default is 10%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 0.99 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 1% to 100%, with its % sign"
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        enabled:
                          description: "Whether the plugin runs. The default is false."
                          type: "boolean"
                        gracePeriod:
                          description: "The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        graceRule:
                          description: "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used. The default is atMost."
                          type: "string"
                          enum:
                            - "atMost"
                            - "exactly"
                            - "podsOwn"
                        highestPriority:
                          description: "A pod that has opted in is never evicted if its priority is above this. A pod without a priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is 5999."
                          type: "integer"
                          minimum: -2147483648
                          maximum: 2147483647
                          format: "int32"
                        order:
                          description: "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`, and can take a service before batch. The default is leastWork."
                          type: "string"
                          enum:
                            - "leastWork"
                            - "largest"
                            - "priority"
                            - "busiest"
                            - "evictionPriority"
                        pause:
                          description: "How long the plugin waits after it has evicted, from 0s to 1h. The default is 30s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        services:
                          description: "How many services must stall. The default is 1."
                          type: "integer"
                          minimum: 1
                          maximum: 1000
                        severity:
                          description: "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once. The default is hard."
                          type: "string"
                          enum:
                            - "soft"
                            - "hard"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 15s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        victims:
                          description: "Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs. The default is batch."
                          type: "string"
                          enum:
                            - "batch"
                            - "optedIn"
                            - "shared"
                    memoryUsage:
                      description: "Like `batchMemoryUsage`, but it evicts any pod that opts in, services included."
                      x-kubernetes-validations:
                        - rule: "!has(self.until) || (has(self.at) && ( !self.at.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !self.until.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.until.find('[0-9.]+')) <= double(self.at.find('[0-9.]+'))))"
                          message: "give at too, and keep until <= at"
                          fieldPath: ".until"
                      type: "object"
                      properties:
                        at:
                          description: "Start evicting at this share of the node's capacity. The default is 70%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        enabled:
                          description: "Whether the plugin runs. The default is false."
                          type: "boolean"
                        gracePeriod:
                          description: "The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        graceRule:
                          description: "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used. The default is atMost."
                          type: "string"
                          enum:
                            - "atMost"
                            - "exactly"
                            - "podsOwn"
                        highestPriority:
                          description: "A pod that has opted in is never evicted if its priority is above this. A pod without a priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is 5999."
                          type: "integer"
                          minimum: -2147483648
                          maximum: 2147483647
                          format: "int32"
                        order:
                          description: "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`, and can take a service before batch. The default is leastWork."
                          type: "string"
                          enum:
                            - "leastWork"
                            - "largest"
                            - "priority"
                            - "busiest"
                            - "evictionPriority"
                        pause:
                          description: "How long the plugin waits after it has evicted, from 0s to 1h. The default is 4s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        severity:
                          description: "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once. The default is hard."
                          type: "string"
                          enum:
                            - "soft"
                            - "hard"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 0s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        until:
                          description: "Stop evicting at this use. By default it is two points below `at`, which you must give in the same policy."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        victims:
                          description: "Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs. The default is optedIn."
                          type: "string"
                          enum:
                            - "batch"
                            - "optedIn"
                            - "shared"
                        wholePercents:
                          description: "Round the use down to a whole percent, as Koordinator does. The default is false."
                          type: "boolean"
                    memoryWatermark:
                      description: "Evicts while the kernel's background reclaim cannot keep up. That is when free memory is below the level of `vm.watermark_scale_factor`, and under 10% of the memory is available. It frees 1% of the memory, and then pauses."
                      type: "object"
                      properties:
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        enabled:
                          description: "Whether the plugin runs. The default is false."
                          type: "boolean"
                        gracePeriod:
                          description: "The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        graceRule:
                          description: "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used. The default is atMost."
                          type: "string"
                          enum:
                            - "atMost"
                            - "exactly"
                            - "podsOwn"
                        highestPriority:
                          description: "A pod that has opted in is never evicted if its priority is above this. A pod without a priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is 5999."
                          type: "integer"
                          minimum: -2147483648
                          maximum: 2147483647
                          format: "int32"
                        minimum:
                          description: "It also evicts while less than this is available, page cache included. The default is 0."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self >= 0 : self.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')"
                              message: "write an amount of memory, like \"512Mi\" or \"4Gi\""
                        order:
                          description: "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`, and can take a service before batch. The default is leastWork."
                          type: "string"
                          enum:
                            - "leastWork"
                            - "largest"
                            - "priority"
                            - "busiest"
                            - "evictionPriority"
                        pause:
                          description: "How long the plugin waits after it has evicted, from 0s to 1h. The default is 30s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        severity:
                          description: "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once. The default is hard."
                          type: "string"
                          enum:
                            - "soft"
                            - "hard"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 10s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        victims:
                          description: "Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs. The default is batch."
                          type: "string"
                          enum:
                            - "batch"
                            - "optedIn"
                            - "shared"
                    numaLentMemory:
                      description: "Evicts batch that uses memory which is promised to pinned pods, if moving it to other NUMA nodes did not free enough."
                      type: "object"
                      properties:
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        enabled:
                          description: "Whether the plugin runs. The default is true."
                          type: "boolean"
                        gracePeriod:
                          description: "The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        graceRule:
                          description: "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used. The default is atMost."
                          type: "string"
                          enum:
                            - "atMost"
                            - "exactly"
                            - "podsOwn"
                        highestPriority:
                          description: "A pod that has opted in is never evicted if its priority is above this. A pod without a priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is 5999."
                          type: "integer"
                          minimum: -2147483648
                          maximum: 2147483647
                          format: "int32"
                        order:
                          description: "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`, and can take a service before batch. The default is leastWork."
                          type: "string"
                          enum:
                            - "leastWork"
                            - "largest"
                            - "priority"
                            - "busiest"
                            - "evictionPriority"
                        pause:
                          description: "How long the plugin waits after it has evicted, from 0s to 1h. The default is 4s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        severity:
                          description: "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once. The default is hard."
                          type: "string"
                          enum:
                            - "soft"
                            - "hard"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 15s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        victims:
                          description: "Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs. The default is batch."
                          type: "string"
                          enum:
                            - "batch"
                            - "optedIn"
                            - "shared"
                    numaMemoryPressure:
                      description: "Evicts batch from NUMA nodes that have pinned pods and are nearly full."
                      x-kubernetes-validations:
                        - rule: "!has(self.until) || (has(self.at) && ( !self.at.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !self.until.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.until.find('[0-9.]+')) <= double(self.at.find('[0-9.]+'))))"
                          message: "give at too, and keep until <= at"
                          fieldPath: ".until"
                      type: "object"
                      properties:
                        at:
                          description: "Start evicting at this share of those NUMA nodes' memory. The default is 90%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        enabled:
                          description: "Whether the plugin runs. The default is true."
                          type: "boolean"
                        gracePeriod:
                          description: "The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        graceRule:
                          description: "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used. The default is atMost."
                          type: "string"
                          enum:
                            - "atMost"
                            - "exactly"
                            - "podsOwn"
                        highestPriority:
                          description: "A pod that has opted in is never evicted if its priority is above this. A pod without a priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is 5999."
                          type: "integer"
                          minimum: -2147483648
                          maximum: 2147483647
                          format: "int32"
                        order:
                          description: "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`, and can take a service before batch. The default is leastWork."
                          type: "string"
                          enum:
                            - "leastWork"
                            - "largest"
                            - "priority"
                            - "busiest"
                            - "evictionPriority"
                        pause:
                          description: "How long the plugin waits after it has evicted, from 0s to 1h. The default is 4s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        severity:
                          description: "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once. The default is hard."
                          type: "string"
                          enum:
                            - "soft"
                            - "hard"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 0s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        until:
                          description: "Stop evicting at this use. By default it is two points below `at`, which you must give in the same policy."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        victims:
                          description: "Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs. The default is batch."
                          type: "string"
                          enum:
                            - "batch"
                            - "optedIn"
                            - "shared"
                    numaUnplaced:
                      description: "Evicts a pod that fits no NUMA nodes and would run unpinned, so that its replacement may land elsewhere. It takes only a pod that has an owner, and that sublet failed to place before it started, in the last 5 minutes. To avoid a loop, it then leaves that owner's pods alone for a minute. That pause doubles with each eviction, up to 64 minutes."
                      type: "object"
                      properties:
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        enabled:
                          description: "Whether the plugin runs. The default is false."
                          type: "boolean"
                        gracePeriod:
                          description: "The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        graceRule:
                          description: "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used. The default is atMost."
                          type: "string"
                          enum:
                            - "atMost"
                            - "exactly"
                            - "podsOwn"
                        highestPriority:
                          description: "A pod that has opted in is never evicted if its priority is above this. A pod without a priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is 5999."
                          type: "integer"
                          minimum: -2147483648
                          maximum: 2147483647
                          format: "int32"
                        order:
                          description: "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`, and can take a service before batch. The default is leastWork."
                          type: "string"
                          enum:
                            - "leastWork"
                            - "largest"
                            - "priority"
                            - "busiest"
                            - "evictionPriority"
                        pause:
                          description: "How long the plugin waits after it has evicted, from 0s to 1h. The default is 0s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        severity:
                          description: "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once. The default is soft."
                          type: "string"
                          enum:
                            - "soft"
                            - "hard"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 0s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        victims:
                          description: "Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs. The default is shared."
                          type: "string"
                          enum:
                            - "batch"
                            - "optedIn"
                            - "shared"
                    ownerInterval:
                      description: "After a plugin with `severity: soft` evicts a pod, how long it spares that owner's other pods on the node, from 0s to 1h. The default is 30s."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                          message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                    perMinute:
                      description: "The most pods that plugins with `severity: soft` evict from a node in a minute. The default is 6."
                      type: "integer"
                      minimum: 1
                      maximum: 1000
                    podAnnotations:
                      description: "Lets a pod opt out of eviction, as Koordinator and Katalyst do. It can do so with the annotation `koordinator.sh/eviction-policy`, with Katalyst's `rss_overuse_threshold`, or with the annotation of a static pod. The default is false."
                      type: "boolean"
                    protected:
                      description: "These pods are evicted only under `drain: true`, or when the kernel is about to kill or the kubelet is about to evict. Static and system-critical pods are always protected."
                      type: "boolean"
                    reclaimedResources:
                      description: "Evicts while batch requests far more than is lendable. For this, what is lendable is worked out from present use and not from the forecast, so a past peak or a new service's request evicts nobody. For CPU, the tolerance is at least a minute."
                      type: "object"
                      properties:
                        cpu:
                          description: "The threshold for cpu."
                          x-kubernetes-validations:
                            - rule: "!has(self.until) || (has(self.above) && ( !self.above.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !self.until.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.until.find('[0-9.]+')) <= double(self.above.find('[0-9.]+'))))"
                              message: "give above too, and keep until <= above"
                              fieldPath: ".until"
                          type: "object"
                          properties:
                            above:
                              description: "Start evicting when batch requests this share of what is lendable, from 0% to 100000%. The default is 150%."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100000.0"
                                  message: "write a percentage from 0% to 100000%, with its % sign"
                            enabled:
                              description: "Whether this resource is checked. The default is true."
                              type: "boolean"
                            skipAtZero:
                              description: "Skip this resource while none of it is lendable. The default is false."
                              type: "boolean"
                            until:
                              description: "Stop evicting at this share. By default it equals `above`, which you must give in the same policy."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100000.0"
                                  message: "write a percentage from 0% to 100000%, with its % sign"
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        enabled:
                          description: "Whether the plugin runs. The default is true. If it is unset, `memory.enabled: false` turns it off."
                          type: "boolean"
                        gracePeriod:
                          description: "The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        graceRule:
                          description: "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used. The default is atMost."
                          type: "string"
                          enum:
                            - "atMost"
                            - "exactly"
                            - "podsOwn"
                        highestPriority:
                          description: "A pod that has opted in is never evicted if its priority is above this. A pod without a priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is 5999."
                          type: "integer"
                          minimum: -2147483648
                          maximum: 2147483647
                          format: "int32"
                        memory:
                          description: "The threshold for memory."
                          x-kubernetes-validations:
                            - rule: "!has(self.until) || (has(self.above) && ( !self.above.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !self.until.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.until.find('[0-9.]+')) <= double(self.above.find('[0-9.]+'))))"
                              message: "give above too, and keep until <= above"
                              fieldPath: ".until"
                          type: "object"
                          properties:
                            above:
                              description: "Start evicting when batch requests this share of what is lendable, from 0% to 100000%. The default is 120%."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100000.0"
                                  message: "write a percentage from 0% to 100000%, with its % sign"
                            enabled:
                              description: "Whether this resource is checked. The default is true."
                              type: "boolean"
                            skipAtZero:
                              description: "Skip this resource while none of it is lendable. The default is false."
                              type: "boolean"
                            until:
                              description: "Stop evicting at this share. By default it equals `above`, which you must give in the same policy."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100000.0"
                                  message: "write a percentage from 0% to 100000%, with its % sign"
                        order:
                          description: "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`, and can take a service before batch. The default is leastWork."
                          type: "string"
                          enum:
                            - "leastWork"
                            - "largest"
                            - "priority"
                            - "busiest"
                            - "evictionPriority"
                        pause:
                          description: "How long the plugin waits after it has evicted, from 0s to 1h. The default is 0s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        severity:
                          description: "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once. The default is soft."
                          type: "string"
                          enum:
                            - "soft"
                            - "hard"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 5m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        victims:
                          description: "Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs. The default is batch."
                          type: "string"
                          enum:
                            - "batch"
                            - "optedIn"
                            - "shared"
                    rssOveruse:
                      description: "Evicts a pod that uses more memory than it requests, not counting page cache."
                      type: "object"
                      properties:
                        above:
                          description: "Use, as a share of the request, from 1% to 100000%. The default is 105%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 0.99 && double(self.find('[0-9.]+')) <= 100000.0"
                              message: "write a percentage from 1% to 100000%, with its % sign"
                        dryRun:
                          description: "Report the victims, and evict none. The default is false."
                          type: "boolean"
                        enabled:
                          description: "Whether the plugin runs. The default is false."
                          type: "boolean"
                        gracePeriod:
                          description: "The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        graceRule:
                          description: "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used. The default is atMost."
                          type: "string"
                          enum:
                            - "atMost"
                            - "exactly"
                            - "podsOwn"
                        highestPriority:
                          description: "A pod that has opted in is never evicted if its priority is above this. A pod without a priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is 5999."
                          type: "integer"
                          minimum: -2147483648
                          maximum: 2147483647
                          format: "int32"
                        order:
                          description: "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`, and can take a service before batch. The default is leastWork."
                          type: "string"
                          enum:
                            - "leastWork"
                            - "largest"
                            - "priority"
                            - "busiest"
                            - "evictionPriority"
                        pause:
                          description: "How long the plugin waits after it has evicted, from 0s to 1h. The default is 0s."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                              message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                        request:
                          description: "`ordinary` skips pods that request only batch memory. The default is any."
                          type: "string"
                          enum:
                            - "any"
                            - "ordinary"
                        severity:
                          description: "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once. The default is soft."
                          type: "string"
                          enum:
                            - "soft"
                            - "hard"
                        tolerance:
                          description: "How long the threshold must be met without a break, from 0s to 24h. The default is 1m."
                          x-kubernetes-int-or-string: true
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                              message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                        victims:
                          description: "Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs. The default is batch."
                          type: "string"
                          enum:
                            - "batch"
                            - "optedIn"
                            - "shared"
                exempt:
                  description: "Leaves the selected nodes or pods untouched, and puts back what was changed. Beware that running batch then has no limits and is never evicted. To take sublet off a node, use `drain` instead. The default is false."
                  type: "boolean"
                io:
                  description: "Limits on batch's use of the disks."
                  type: "object"
                  properties:
                    batch:
                      description: "A list of up to 32 fixed limits, which apply on an idle disk too. On Kubernetes they limit the whole BestEffort cgroup, and so also BestEffort pods that are not batch. A batch pod that is not BestEffort gets the same limits for itself, as does each batch container on cgroup v1, so those can together do more. Limiting buffered writes needs cgroup v2 and ext4, xfs, btrfs or f2fs. A higher-priority policy's list replaces a lower one's."
                      type: "array"
                      x-kubernetes-list-type: "map"
                      items:
                        type: "object"
                        required:
                          - "device"
                        properties:
                          device:
                            description: "A disk or one of its partitions, like /dev/sda or 8:0, or * for every physical disk that no other entry names. Links such as /dev/mapper/* are not followed."
                            type: "string"
                            maxLength: 64
                            x-kubernetes-validations:
                              - rule: "self.matches('^([*]|/dev/[-A-Za-z0-9]+|[1-9][0-9]{0,2}:(0|[1-9][0-9]{0,5}))$')"
                                message: "write it like \"/dev/sda\" or \"8:0\", or \"*\" for every disk"
                          readBytes:
                            description: "The most bytes that batch may read in a second."
                            x-kubernetes-int-or-string: true
                            maxLength: 32
                            x-kubernetes-validations:
                              - rule: "type(self) == int ? self >= 0 : self.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')"
                                message: "write an amount of memory, like \"512Mi\" or \"4Gi\""
                          readOperations:
                            description: "The most reads in a second."
                            type: "integer"
                            minimum: 2
                            maximum: 1000000000
                          weight:
                            description: "Batch's weight, against the usual 100. It needs the BFQ scheduler or io.cost.qos on that disk, and sublet turns on neither."
                            type: "integer"
                            minimum: 1
                            maximum: 1000
                          writeBytes:
                            description: "The most bytes that batch may write in a second."
                            x-kubernetes-int-or-string: true
                            maxLength: 32
                            x-kubernetes-validations:
                              - rule: "type(self) == int ? self >= 0 : self.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')"
                                message: "write an amount of memory, like \"512Mi\" or \"4Gi\""
                          writeOperations:
                            description: "The most writes in a second."
                            type: "integer"
                            minimum: 2
                            maximum: 1000000000
                      x-kubernetes-list-map-keys:
                        - "device"
                      maxItems: 32
                    cap:
                      description: "The disk cap, which limits batch's rate on a disk while services suffer because of it."
                      type: "object"
                      properties:
                        enabled:
                          description: "Whether batch ever gets a disk cap. The default is true."
                          type: "boolean"
                        minimum:
                          description: "The share of its rate that batch always keeps, from 1% to 75%. The default is 33%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 0.99 && double(self.find('[0-9.]+')) <= 75.0"
                              message: "write a percentage from 1% to 75%, with its % sign"
                latency:
                  description: "A latency objective for the selected services. While their latency is above the target, batch gets a CPU cap and a disk cap, for as long as those help. If the latency cannot be fetched, nothing is capped, and `sublet status` says why. A pod cannot choose the URL, and the agent sends no credentials and follows no redirect."
                  x-kubernetes-validations:
                    - rule: "has(self.endpoint) != has(self.prometheus)"
                      message: "give exactly one of endpoint and prometheus"
                    - rule: "type(self.target) == string && self.target.matches('[1-9]')"
                      message: "no request takes no time; raise it"
                      fieldPath: ".target"
                  type: "object"
                  required:
                    - "target"
                  properties:
                    endpoint:
                      description: "A histogram, summary or gauge that each pod serves over HTTP, in Prometheus' text format. If several series match, histograms are added up, and for summaries and gauges the highest value is used. Prefer a histogram, because a summary can lag by minutes. A quantile of 0.99 needs 100 requests in the window, so give a quiet service a longer `window`."
                      type: "object"
                      required:
                        - "port"
                        - "metric"
                      properties:
                        labels:
                          description: "Only the series with these labels count."
                          type: "object"
                          maxProperties: 16
                          additionalProperties:
                            type: "string"
                        metric:
                          description: "The metric's name, without labels."
                          type: "string"
                          maxLength: 256
                          pattern: "^[A-Za-z0-9_:]+$"
                        path:
                          description: "The page's path. The default is /metrics."
                          type: "string"
                          maxLength: 256
                          pattern: "^/[-A-Za-z0-9/._~%?=&\\[\\]]*$"
                        port:
                          description: "The port, on the pod's own address or, on a plain host, on 127.0.0.1."
                          type: "integer"
                          minimum: 1
                          maximum: 65535
                        quantile:
                          description: "The quantile to take from a histogram or a summary. The default is 0.99."
                          type: "number"
                          minimum: 0.5
                          maximum: 0.9999
                    prometheus:
                      description: "An instant query to Prometheus, whose greatest sample is the latency. With the chart's hostNetwork, the agent does not use the cluster's DNS, so give an address."
                      type: "object"
                      required:
                        - "url"
                        - "query"
                      properties:
                        query:
                          description: "The PromQL query. `$namespace`, `$pod` and `$node` are replaced for each pod."
                          type: "string"
                          maxLength: 1024
                          minLength: 1
                        url:
                          description: "The server, like http://prometheus.monitoring:9090."
                          type: "string"
                          maxLength: 256
                          pattern: "^https?://[-A-Za-z0-9/._~%:\\[\\]]+$"
                    target:
                      description: "The highest acceptable latency, up to 1h."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                          message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                    unit:
                      description: "The metric's unit. The default is seconds."
                      type: "string"
                      enum:
                        - "seconds"
                        - "milliseconds"
                        - "microseconds"
                    window:
                      description: "The time over which the latency is measured, up to 10m. sublet waits this long after each change of a cap. The default is 3s for an endpoint and 30s for Prometheus."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('10m')"
                          message: "write a duration from 0s to 10m, like \"500ms\", \"10s\" or \"2m\""
                lending:
                  description: "How much is lendable, and the names under which it is advertised."
                  type: "object"
                  properties:
                    average:
                      description: "The time over which use is averaged, from 0s to 1h. The `forecast` formula ignores it. The default is 0s."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                          message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                    batchBy:
                      description: "Which pods count as batch when sublet works out what is lendable. `class` means batch pods. `priorityBand` means pods in Koordinator's batch and free priority bands. The default is class."
                      type: "string"
                      enum:
                        - "class"
                        - "priorityBand"
                    cpuCeiling:
                      description: "The most that is lent, as a share of the node's cpu. The default is 100%."
                      type: "string"
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                          message: "write a percentage from 0% to 100%, with its % sign"
                    cpuEvictionFloor:
                      description: "When deciding on evictions, sublet assumes that at least this much is lendable. The advertised amount is not raised to match. The default is 0."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 0 && self <= 4096 : self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})? *$') && quantity(self.trim()).isGreaterThan(quantity('-1m')) && !quantity(self.trim()).isGreaterThan(quantity('4096'))"
                          message: "write an amount of CPU from 0m to 4096 cores, like \"2\" or \"500m\""
                    cpuFixedAmount:
                      description: "Unless it is 0, the Node advertises this in place of the lendable amount, so that Cluster Autoscaler finds nodes of one size alike. After an eviction, the Node advertises only what is lendable, until that reaches this amount again. An amount that the margin, reserve or ceiling rules out is skipped. The default is 0."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 0 && self <= 4096 : self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})? *$') && quantity(self.trim()).isGreaterThan(quantity('-1m')) && !quantity(self.trim()).isGreaterThan(quantity('4096'))"
                          message: "write an amount of CPU from 0m to 4096 cores, like \"2\" or \"500m\""
                    cpuFormula:
                      description: "What is kept for services and the system: their expected peak (forecast), their use (usage), their requests (request), or for each service the greater of its use and its request (maxUsageRequest). The last three are Koordinator's formulas. The default is forecast."
                      type: "string"
                      enum:
                        - "forecast"
                        - "usage"
                        - "request"
                        - "maxUsageRequest"
                    cpuMargin:
                      description: "The share of the node's cpu that is never lent, from 0% to 100%. The default is 10%."
                      type: "string"
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                          message: "write a percentage from 0% to 100%, with its % sign"
                    cpuReserve:
                      description: "An amount that is never lent, besides the margin. The default is 0."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 0 && self <= 4096 : self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})? *$') && quantity(self.trim()).isGreaterThan(quantity('-1m')) && !quantity(self.trim()).isGreaterThan(quantity('4096'))"
                          message: "write an amount of CPU from 0m to 4096 cores, like \"2\" or \"500m\""
                    enabled:
                      description: "When false, nothing is lendable, and the node advertises only what its pods already request. The default is true."
                      type: "boolean"
                    keepRequests:
                      description: "The CPU and memory that the selected pods request are never lent, however little of them they use. The default is false."
                      type: "boolean"
                    memoryCeiling:
                      description: "The most that is lent, as a share of the node's memory. The default is 100%."
                      type: "string"
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                          message: "write a percentage from 0% to 100%, with its % sign"
                    memoryEvictionFloor:
                      description: "When deciding on evictions, sublet assumes that at least this much is lendable. The advertised amount is not raised to match. The default is 0."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 0 : self.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')"
                          message: "write an amount of memory, like \"512Mi\" or \"4Gi\""
                    memoryFixedAmount:
                      description: "Unless it is 0, the Node advertises this in place of the lendable amount, so that Cluster Autoscaler finds nodes of one size alike. After an eviction, the Node advertises only what is lendable, until that reaches this amount again. An amount that the margin, reserve or ceiling rules out is skipped. The default is 0."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 0 : self.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')"
                          message: "write an amount of memory, like \"512Mi\" or \"4Gi\""
                    memoryFormula:
                      description: "What is kept for services and the system: their expected peak (forecast), their use (usage), their requests (request), or for each service the greater of its use and its request (maxUsageRequest). The last three are Koordinator's formulas. The default is forecast."
                      type: "string"
                      enum:
                        - "forecast"
                        - "usage"
                        - "request"
                        - "maxUsageRequest"
                    memoryMargin:
                      description: "The share of the node's memory that is never lent, from 0% to 100%. The default is 20%."
                      type: "string"
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                          message: "write a percentage from 0% to 100%, with its % sign"
                    memoryReserve:
                      description: "An amount that is never lent, besides the margin. The default is 0."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 0 : self.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')"
                          message: "write an amount of memory, like \"512Mi\" or \"4Gi\""
                    resourceNames:
                      description: "The names of the batch resources that the Node advertises. `batch` means `kubernetes.io/batch-cpu` and `batch-memory`. `reclaimed` means Katalyst's `resource.katalyst.kubewharf.io/reclaimed_millicpu` and `reclaimed_memory`, for which a request must equal its limit, and which a ResourceQuota does count. If you list both, they share one amount. A name that you remove stays until its last pod has gone. The default is batch."
                      type: "array"
                      x-kubernetes-list-type: "atomic"
                      items:
                        type: "string"
                        enum:
                          - "batch"
                          - "reclaimed"
                      minItems: 1
                    warmUp:
                      description: "How long the forecast assumes that a new service uses all that it requests, from 0s to 24h. The default is 10m."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('24h')"
                          message: "write a duration from 0s to 24h, like \"500ms\", \"10s\" or \"2m\""
                memory:
                  description: "When memory is taken back. Each threshold is a share of the memory that the kubelet allows, and counts the use of services and batch together. The thresholds must rise: `reclaimAt` <= `holdAt` <= `evictAt` <= `killAt`. One that you leave out keeps its default unless that would break the order, so `evictAt: 75%` also lowers the first two to 75%. Where policies combine, all four come from the highest-priority policy that sets any of them."
                  x-kubernetes-validations:
                    - rule: "!has(self.reclaimAt) || !self.reclaimAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !has(self.holdAt) || !self.holdAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.reclaimAt.find('[0-9.]+')) <= double(self.holdAt.find('[0-9.]+'))"
                      message: "this is below reclaimAt; raise this or lower that"
                      fieldPath: ".holdAt"
                    - rule: "!has(self.reclaimAt) || !self.reclaimAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !has(self.evictAt) || !self.evictAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.reclaimAt.find('[0-9.]+')) <= double(self.evictAt.find('[0-9.]+'))"
                      message: "this is below reclaimAt; raise this or lower that"
                      fieldPath: ".evictAt"
                    - rule: "!has(self.holdAt) || !self.holdAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !has(self.evictAt) || !self.evictAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.holdAt.find('[0-9.]+')) <= double(self.evictAt.find('[0-9.]+'))"
                      message: "this is below holdAt; raise this or lower that"
                      fieldPath: ".evictAt"
                    - rule: "!has(self.reclaimAt) || !self.reclaimAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !has(self.killAt) || !self.killAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.reclaimAt.find('[0-9.]+')) <= double(self.killAt.find('[0-9.]+'))"
                      message: "this is below reclaimAt; raise this or lower that"
                      fieldPath: ".killAt"
                    - rule: "!has(self.holdAt) || !self.holdAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !has(self.killAt) || !self.killAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.holdAt.find('[0-9.]+')) <= double(self.killAt.find('[0-9.]+'))"
                      message: "this is below holdAt; raise this or lower that"
                      fieldPath: ".killAt"
                    - rule: "!has(self.evictAt) || !self.evictAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || !has(self.killAt) || !self.killAt.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') || double(self.evictAt.find('[0-9.]+')) <= double(self.killAt.find('[0-9.]+'))"
                      message: "this is below evictAt; raise this or lower that"
                      fieldPath: ".killAt"
                  type: "object"
                  properties:
                    batchSwap:
                      description: "The most swap that each batch pod may use. It needs cgroup v2. By default it is left as it is."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 0 : self.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')"
                          message: "write an amount of memory, like \"512Mi\" or \"4Gi\""
                    enabled:
                      description: "When false, no memory is taken back. That also turns off the memory limit on all batch, and the protection of services' page cache. The default is true."
                      type: "boolean"
                    evictAt:
                      description: "The use at which batch pods are evicted, from 10% to 99%. The default is 90%."
                      type: "string"
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 9.99 && double(self.find('[0-9.]+')) <= 99.0"
                          message: "write a percentage from 10% to 99%, with its % sign"
                    gracePeriod:
                      description: "The longest time from SIGTERM to SIGKILL, unless the pod's own `terminationGracePeriodSeconds` is shorter, from 0s to 1h. The default is 10s."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('1h')"
                          message: "write a duration from 0s to 1h, like \"500ms\", \"10s\" or \"2m\""
                    holdAt:
                      description: "The use at which batch may no longer grow, from 10% to 99%. The default is 85%."
                      type: "string"
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 9.99 && double(self.find('[0-9.]+')) <= 99.0"
                          message: "write a percentage from 10% to 99%, with its % sign"
                    killAt:
                      description: "The use at which batch is killed with no grace period, from 10% to 99%. The default is 97%."
                      type: "string"
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 9.99 && double(self.find('[0-9.]+')) <= 99.0"
                          message: "write a percentage from 10% to 99%, with its % sign"
                    kubeletEvictionSoft:
                      description: "The kubelet's evictionSoft for memory.available, if it has one, so that sublet acts first. It is an amount, or a share up to 50%."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 0 : self.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$') || (self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) <= 50.0)"
                          message: "write an amount of memory, like \"1Gi\", or a percentage up to 50%"
                    longestHold:
                      description: "How long a hold may stop batch from growing, up to 10m. The default is 30s. With 0s there are no holds. A job that runs into the hold is released sooner, after it has been stalled for a thirtieth of this time, which is 1s by default."
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('10m')"
                          message: "write a duration from 0s to 10m, like \"500ms\", \"10s\" or \"2m\""
                    qos:
                      description: "Memory QoS protects requested memory from reclaim, and can throttle a container before its limit. It needs cgroup v2. A value of 0% writes nothing, and a value that the kubelet's own MemoryQoS has written stays. A cgroup is protected only as far as its parents are, so the NodeReport names any parent of `kubepods` that you must give a `MemoryMin` yourself. On systemd hosts, protection that services do not use passes to other pods, so the kernel reclaims sooner from the node's daemons unless their units have a `MemoryLow`."
                      type: "object"
                      properties:
                        batch:
                          description: "For batch, or Koordinator's BE. By default it sets nothing."
                          type: "object"
                          properties:
                            enabled:
                              description: "Whether these pods get memory QoS at all."
                              type: "boolean"
                            high:
                              description: "Where a container is throttled (`memory.high`), between its request and its limit. 50% is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted for five minutes."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            low:
                              description: "The share of the request that is reclaimed only when nothing else is left."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            min:
                              description: "The share of the request that is never reclaimed."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            oomGroup:
                              description: "What is killed along with an OOM victim. `class` means every pod in the Burstable or BestEffort cgroup, and is skipped while a system, static or exempt pod is among them. The default is unchanged."
                              type: "string"
                              enum:
                                - "unchanged"
                                - "process"
                                - "container"
                                - "pod"
                                - "class"
                            reclaimAt:
                              description: "The share of its limit at which a container's page cache is reclaimed in the background, every 5 s. It needs Linux 5.19."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            reclaimStep:
                              description: "How far below `reclaimAt` the background reclaim goes, as a share of the container's limit."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                        bestEffortHigh:
                          description: "Throttles the whole BestEffort group at this share of allocatable memory. The default, 0%, does not."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        classBy:
                          description: "Whether sublet's class or Koordinator's QoS class picks a pod's settings. The default is class."
                          type: "string"
                          enum:
                            - "class"
                            - "koordinator"
                        enabled:
                          description: "Turns memory QoS on for every class except `system`, unless that class sets its own `enabled`. The default is false."
                          type: "boolean"
                        minCeiling:
                          description: "Caps `memory.min` at this share of a container's limit. If the whole limit were protected, writing a large file could get the pod killed. The default is 80%."
                          type: "string"
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                              message: "write a percentage from 0% to 100%, with its % sign"
                        pinned:
                          description: "For pods with Koordinator's QoS classes LSE and LSR, under `classBy: koordinator`. It has the same defaults as `services`, and nothing to do with NUMA pinning."
                          type: "object"
                          properties:
                            enabled:
                              description: "Whether these pods get memory QoS at all."
                              type: "boolean"
                            high:
                              description: "Where a container is throttled (`memory.high`), between its request and its limit. 50% is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted for five minutes."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            low:
                              description: "The share of the request that is reclaimed only when nothing else is left."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            min:
                              description: "The share of the request that is never reclaimed."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            oomGroup:
                              description: "What is killed along with an OOM victim. `class` means every pod in the Burstable or BestEffort cgroup, and is skipped while a system, static or exempt pod is among them. The default is unchanged."
                              type: "string"
                              enum:
                                - "unchanged"
                                - "process"
                                - "container"
                                - "pod"
                                - "class"
                            reclaimAt:
                              description: "The share of its limit at which a container's page cache is reclaimed in the background, every 5 s. It needs Linux 5.19."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            reclaimStep:
                              description: "How far below `reclaimAt` the background reclaim goes, as a share of the container's limit."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                        services:
                          description: "For services, or Koordinator's LS. By default min is 50% and low is 100%."
                          type: "object"
                          properties:
                            enabled:
                              description: "Whether these pods get memory QoS at all."
                              type: "boolean"
                            high:
                              description: "Where a container is throttled (`memory.high`), between its request and its limit. 50% is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted for five minutes."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            low:
                              description: "The share of the request that is reclaimed only when nothing else is left."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            min:
                              description: "The share of the request that is never reclaimed."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            oomGroup:
                              description: "What is killed along with an OOM victim. `class` means every pod in the Burstable or BestEffort cgroup, and is skipped while a system, static or exempt pod is among them. The default is unchanged."
                              type: "string"
                              enum:
                                - "unchanged"
                                - "process"
                                - "container"
                                - "pod"
                                - "class"
                            reclaimAt:
                              description: "The share of its limit at which a container's page cache is reclaimed in the background, every 5 s. It needs Linux 5.19."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            reclaimStep:
                              description: "How far below `reclaimAt` the background reclaim goes, as a share of the container's limit."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                        system:
                          description: "For system pods. It is off unless it says otherwise."
                          type: "object"
                          properties:
                            enabled:
                              description: "Whether these pods get memory QoS at all."
                              type: "boolean"
                            high:
                              description: "Where a container is throttled (`memory.high`), between its request and its limit. 50% is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted for five minutes."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            low:
                              description: "The share of the request that is reclaimed only when nothing else is left."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            min:
                              description: "The share of the request that is never reclaimed."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            oomGroup:
                              description: "What is killed along with an OOM victim. `class` means every pod in the Burstable or BestEffort cgroup, and is skipped while a system, static or exempt pod is among them. The default is unchanged."
                              type: "string"
                              enum:
                                - "unchanged"
                                - "process"
                                - "container"
                                - "pod"
                                - "class"
                            reclaimAt:
                              description: "The share of its limit at which a container's page cache is reclaimed in the background, every 5 s. It needs Linux 5.19."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                            reclaimStep:
                              description: "How far below `reclaimAt` the background reclaim goes, as a share of the container's limit."
                              type: "string"
                              maxLength: 16
                              x-kubernetes-validations:
                                - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                                  message: "write a percentage from 0% to 100%, with its % sign"
                    reclaimAt:
                      description: "The use, with all page cache, above which batch's cache can be dropped, from 10% to 99%. The default is 80%."
                      type: "string"
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 9.99 && double(self.find('[0-9.]+')) <= 99.0"
                          message: "write a percentage from 10% to 99%, with its % sign"
                    workingSets:
                      description: "Whether page cache that services keep using counts as their use. The default is true."
                      type: "boolean"
                namespaces:
                  description: "The namespaces whose pods the policy applies to. With it, the policy may set only the fields that are for pods."
                  type: "array"
                  x-kubernetes-list-type: "atomic"
                  items:
                    type: "string"
                    maxLength: 63
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                  minItems: 1
                nodeNames:
                  description: "The nodes that the policy applies to, by name. They must match nodeSelector too."
                  type: "array"
                  x-kubernetes-list-type: "atomic"
                  items:
                    type: "string"
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
                  minItems: 1
                nodeSelector:
                  description: "The nodes that the policy applies to, by their labels. Left out or empty, every node."
                  type: "object"
                  properties:
                    matchExpressions:
                      description: "Requirements that must all be met."
                      type: "array"
                      x-kubernetes-list-type: "atomic"
                      items:
                        x-kubernetes-validations:
                          - rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                            message: "In and NotIn need values, and Exists and DoesNotExist take none"
                        type: "object"
                        required:
                          - "key"
                          - "operator"
                        properties:
                          key:
                            description: "The label's name."
                            type: "string"
                            maxLength: 317
                            pattern: "^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                          operator:
                            description: "How the label is tested. NotIn also matches where the label is absent."
                            type: "string"
                            enum:
                              - "In"
                              - "NotIn"
                              - "Exists"
                              - "DoesNotExist"
                          values:
                            description: "At least one for In and NotIn, and none for Exists and DoesNotExist."
                            type: "array"
                            x-kubernetes-list-type: "atomic"
                            items:
                              type: "string"
                              maxLength: 63
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"
                      maxItems: 64
                    matchLabels:
                      description: "Labels that must all be present, with these values."
                      type: "object"
                      maxProperties: 64
                      additionalProperties:
                        type: "string"
                        maxLength: 63
                        pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"
                      x-kubernetes-validations:
                        - rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))"
                          message: "write each key as a label's name, like \"team\" or \"example.com/team\""
                  x-kubernetes-map-type: "atomic"
                numa:
                  description: "Pins Guaranteed pods to NUMA nodes by the kubelet's rules. It needs the chart's kubeletDir. Pods are placed oldest first, and keep their nodes through restarts and changes of these settings. A pod is unpinned if it is resized past the room on its nodes. If the kubelet's own memory policy is Static, sublet follows its placements and makes none."
                  type: "object"
                  properties:
                    keepBatchOut:
                      description: "Keep batch out of the memory that pinned pods request, whether sublet or the kubelet pins them. That memory is not lent. New batch avoids NUMA nodes where pinned pods request over three quarters of the memory, and batch that uses too much there is moved or evicted. The default is true."
                      type: "boolean"
                    memoryPolicy:
                      description: "`Static` keeps a container's memory on its NUMA nodes. `BestEffort` runs the container on those NUMA nodes' CPUs, so that its memory is local when there is room. The default is None."
                      type: "string"
                      enum:
                        - "None"
                        - "Static"
                        - "BestEffort"
                    preferClosest:
                      description: "As the kubelet's prefer-closest-numa-nodes. The default is false."
                      type: "boolean"
                    reservedMemory:
                      description: "How the kubelet's reserved memory is split among the NUMA nodes. The totals must match. By default it is split evenly among the NUMA nodes that have CPUs."
                      type: "array"
                      x-kubernetes-list-type: "map"
                      items:
                        type: "object"
                        required:
                          - "numaNode"
                          - "limits"
                        properties:
                          limits:
                            description: "What is reserved there."
                            x-kubernetes-validations:
                              - rule: "!has(self.memory) || string(self.memory).matches('[1-9]')"
                                message: "it may not be zero; leave the node out"
                            type: "object"
                            properties:
                              memory:
                                description: "The ordinary memory that is reserved there."
                                x-kubernetes-int-or-string: true
                                maxLength: 32
                                x-kubernetes-validations:
                                  - rule: "type(self) == int ? self >= 0 : self.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')"
                                    message: "write an amount of memory, like \"512Mi\" or \"4Gi\""
                          numaNode:
                            description: "The NUMA node's number."
                            type: "integer"
                            minimum: 0
                            maximum: 63
                      x-kubernetes-list-map-keys:
                        - "numaNode"
                      maxItems: 64
                    scope:
                      description: "Whether NUMA nodes are chosen for each container, or for the whole pod. The default is container."
                      type: "string"
                      enum:
                        - "container"
                        - "pod"
                    topologyPolicy:
                      description: "As the kubelet's topologyManagerPolicy. The default is none."
                      type: "string"
                      enum:
                        - "none"
                        - "best-effort"
                        - "restricted"
                        - "single-numa-node"
                podSelector:
                  description: "The pods that the policy applies to, by their labels. With it, the policy may set only the fields that are for pods."
                  type: "object"
                  properties:
                    matchExpressions:
                      description: "Requirements that must all be met."
                      type: "array"
                      x-kubernetes-list-type: "atomic"
                      items:
                        x-kubernetes-validations:
                          - rule: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
                            message: "In and NotIn need values, and Exists and DoesNotExist take none"
                        type: "object"
                        required:
                          - "key"
                          - "operator"
                        properties:
                          key:
                            description: "The label's name."
                            type: "string"
                            maxLength: 317
                            pattern: "^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                          operator:
                            description: "How the label is tested. NotIn also matches where the label is absent."
                            type: "string"
                            enum:
                              - "In"
                              - "NotIn"
                              - "Exists"
                              - "DoesNotExist"
                          values:
                            description: "At least one for In and NotIn, and none for Exists and DoesNotExist."
                            type: "array"
                            x-kubernetes-list-type: "atomic"
                            items:
                              type: "string"
                              maxLength: 63
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"
                      maxItems: 64
                    matchLabels:
                      description: "Labels that must all be present, with these values."
                      type: "object"
                      maxProperties: 64
                      additionalProperties:
                        type: "string"
                        maxLength: 63
                        pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"
                      x-kubernetes-validations:
                        - rule: "self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))"
                          message: "write each key as a label's name, like \"team\" or \"example.com/team\""
                  x-kubernetes-map-type: "atomic"
                priority:
                  description: "Where two policies set the same field, the higher wins. The default is 0."
                  type: "integer"
                  minimum: -2147483648
                  maximum: 2147483647
                  format: "int32"
                processes:
                  description: "Batch may have half of the processes and threads that the kernel allows, and each batch pod an eighth. On Kubernetes, the first limit applies to all BestEffort pods together."
                  type: "object"
                  properties:
                    enabled:
                      description: "Whether batch has these limits. The default is true."
                      type: "boolean"
                rollout:
                  description: "Tries each change of this policy's settings on a growing share of the cluster, and rolls it back if that share does worse than the rest. A change to the selectors, `priority`, `exempt` or `drain` still acts at once. It needs the controller. You can add it to an existing policy once `kubectl get qospolicies` shows a phase for that policy."
                  type: "object"
                  required:
                    - "steps"
                  properties:
                    by:
                      description: "Whether a step's percent is of pods or of nodes. The default is pods, but only changes to CPU burst and memory QoS can go by pods. Any other change goes by nodes, and so does a new policy, unless another policy already covers every node."
                      type: "string"
                      enum:
                        - "pods"
                        - "nodes"
                    ignore:
                      description: "Signals that are shown but not judged. Ignoring `plainHarm` also stops nodes from rolling back by themselves."
                      type: "array"
                      x-kubernetes-list-type: "atomic"
                      items:
                        type: "string"
                        enum:
                          - "throttling"
                          - "cpuStall"
                          - "memoryStall"
                          - "latency"
                          - "oomKills"
                          - "restarts"
                          - "evictions"
                          - "plainHarm"
                          - "silence"
                    steps:
                      description: "From 1 to 10 steps, each with a higher percent. After the last, the change is in force everywhere."
                      type: "array"
                      x-kubernetes-list-type: "atomic"
                      items:
                        type: "object"
                        required:
                          - "percent"
                          - "hold"
                        properties:
                          hold:
                            description: "The least time that this step lasts, from 0s to 168h."
                            x-kubernetes-int-or-string: true
                            maxLength: 32
                            x-kubernetes-validations:
                              - rule: "type(self) == int ? self == 0 : self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') && duration(self.trim()) <= duration('168h')"
                                message: "write a duration from 0s to 168h, like \"500ms\", \"10s\" or \"2m\""
                          percent:
                            description: "The share of the pods or nodes that have the change, including those of the step before."
                            type: "string"
                            maxLength: 16
                            x-kubernetes-validations:
                              - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 0.00 && double(self.find('[0-9.]+')) <= 100.0"
                                message: "write a percentage from 0.01% to 100%, with its % sign"
                      minItems: 1
                      maxItems: 10
                      x-kubernetes-validations:
                        - rule: "self.exists(step, !step.percent.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$')) || [1, 2, 3, 4, 5, 6, 7, 8, 9].all(at, at >= size(self) || double(self[at].percent.find('[0-9.]+')) - double(self[at - 1].percent.find('[0-9.]+')) > 0.00999999)"
                          message: "each step's percent must be above the one before"
                    tolerance:
                      description: "How much worse the canary may do than the rest. At 25%, if the rest waits twice as much as before, the canary may wait 2.5 times as much. The default is 25%."
                      type: "string"
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 0.99 && double(self.find('[0-9.]+')) <= 1000.0"
                          message: "write a percentage from 1% to 1000%, with its % sign"
                system:
                  description: "Settings of the whole kernel. Each is put back when it leaves the policy. Raising minFree or watermarkScaleFactor lowers the memory that is available, and so what is lendable."
                  type: "object"
                  properties:
                    memcgReaper:
                      description: "The background reaper of dead memory cgroups, where the kernel has one. The default is unchanged."
                      type: "string"
                      enum:
                        - "unchanged"
                        - "enabled"
                        - "disabled"
                    minFree:
                      description: "Sets `vm.min_free_kbytes`, as a share of memory. A node ignores a share above 10%, or one that comes to under 10Mi or over 10Gi. The default, 0%, leaves it unchanged."
                      type: "string"
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01 && double(self.find('[0-9.]+')) <= 100.0"
                          message: "write a percentage from 0% to 100%, with its % sign"
                    watermarkScaleFactor:
                      description: "Sets `vm.watermark_scale_factor`. A node ignores a value outside 10 to 400. The default, 0, leaves it unchanged."
                      type: "integer"
                      minimum: 0
                      maximum: 10000
