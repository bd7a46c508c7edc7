# It has no status subresource, so that an agent makes or updates its report in one request.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodereports.sublet.io
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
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
                {{- range $field, $what := dict "cpuMilli" "CPU, in millicores" "memoryBytes" "Memory, in bytes" }}
                {{ $field }}:
                  description: {{ $what }}. A figure that is not known is left out.
                  type: object
                  properties:
                    {{- range $name, $meaning := dict
                      "capacity" "The node's." "reserved" "What pods request of the ordinary resource."
                      "used" "What all but batch uses." "lent" "What batch uses." }}
                    {{ $name }}: {description: {{ $meaning }}, type: integer, format: int64}
                    {{- end }}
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
                {{- end }}
                summary:
                  description: The same amounts, rounded and with their units, for people to read.
                  type: object
                  properties:
                    {{- range list "cpu" "memory" }}
                    {{ . }}:
                      description: The node's {{ . }}.
                      type: object
                      properties:
                        {{- range list "lendable" "advertised" "requested" "lent" }}
                        {{ . }}: {description: The amount that is {{ . }}., type: string}
                        {{- end }}
                        free: {description: What is advertised and no pod requests. New batch must fit in it., type: string}
                    {{- end }}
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
                      {{- include "sublet.evidence" . | nindent 22 }}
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
                          {{- include "sublet.usageFigures" . | nindent 26 }}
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
