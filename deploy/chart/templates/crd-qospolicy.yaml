# A template, because Helm never upgrades the files in crds/. It has no defaults: policies are overlaid field by field,
# so a field that is left out must stay left out.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: qospolicies.sublet.io
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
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
              {{- include "sublet.policyStatus" . | nindent 14 }}
            spec:
              description: >-
                Every field is optional, and an empty spec lends on every node with the default settings. With
                podSelector or namespaces a policy is pod-scoped, and besides selectors and priority may set only
                cpu.batchPriority, memory.gracePeriod, eviction.protected, lending.keepRequests, latency, admission and
                exempt.
              type: object
              x-kubernetes-validations:
                {{- $forNodes := list "drain" "classes" "processes" "cpu.cap" "cpu.suppress" "cpu.burst" "annotations" "canaries" "system" "io" "numa" "rollout" }}
                {{- range list "enabled" "reclaimAt" "holdAt" "evictAt" "killAt" "longestHold" "kubeletEvictionSoft" "qos" "workingSets" }}
                {{- $forNodes = append $forNodes (print "memory." .) }}
                {{- end }}
                {{- range include "sublet.eviction" . | fromYaml | keys | sortAlpha }}
                {{- if ne . "protected" }}{{ $forNodes = append $forNodes (print "eviction." .) }}{{ end }}
                {{- end }}
                {{- range include "sublet.lending" . | fromYaml | keys | sortAlpha }}
                {{- if ne . "keepRequests" }}{{ $forNodes = append $forNodes (print "lending." .) }}{{ end }}
                {{- end }}
                {{- range $forNodes }}
                - rule: "!(has(self.podSelector) || has(self.namespaces)) || !self.?{{ . }}.hasValue()"
                  fieldPath: .{{ . }}
                  reason: FieldValueForbidden
                  message: this is set for a whole node; move it to a policy without podSelector and namespaces
                {{- end }}
                {{- range list "eviction.protected" "lending.keepRequests" "latency" "admission" }}
                - rule: has(self.podSelector) || has(self.namespaces) || !self.?{{ . }}.hasValue()
                  fieldPath: .{{ . }}
                  reason: FieldValueForbidden
                  message: this is for some pods; add a podSelector or namespaces
                {{- end }}
                - rule: "!has(self.admission) || !(has(self.nodeSelector) || has(self.nodeNames))"
                  fieldPath: .admission
                  reason: FieldValueForbidden
                  message: a new pod has no node yet; remove nodeSelector and nodeNames
                - rule: has(self.namespaces) || !self.?admission.cap.hasValue()
                  fieldPath: .admission.cap
                  reason: FieldValueForbidden
                  message: this is for each of some namespaces; add namespaces
              properties:
                nodeSelector:
                  description: The nodes that the policy applies to, by their labels. Left out or empty, every node.
                  {{- include "sublet.selector" . | nindent 18 }}
                nodeNames:
                  description: The nodes that the policy applies to, by name. They must match nodeSelector too.
                  type: array
                  minItems: 1
                  x-kubernetes-list-type: atomic
                  items:
                    {{- include "sublet.objectName" . | nindent 20 }}
                podSelector:
                  description: The pods that the policy applies to, by their labels. It makes the policy pod-scoped.
                  {{- include "sublet.selector" . | nindent 18 }}
                namespaces:
                  description: The namespaces whose pods the policy applies to. It makes the policy pod-scoped.
                  {{- include "sublet.namespaces" . | nindent 18 }}
                priority:
                  description: Where two policies set the same field, the higher wins. The default is 0.
                  {{- include "sublet.int32" . | nindent 18 }}
                exempt:
                  description: Leave the selected nodes or pods wholly untouched. The default is false.
                  type: boolean
                drain:
                  description: >-
                    Stop lending, evict the pods that hold lent resources, and then restore the node. It wins over
                    exempt. The default is false.
                  type: boolean
                classes:
                  description: Which pods are batch.
                  type: object
                  properties:
                    by:
                      description: >-
                        What can make a pod batch: a request of a lent resource, the label sublet.io/class,
                        Koordinator's QoS label or Katalyst's QoS annotation. By default all four, in that order.
                      type: array
                      x-kubernetes-list-type: atomic
                      items:
                        type: string
                        enum: [request, label, koordinatorLabel, katalystAnnotation]
                lending:
                  description: How much is lent, and under which names.
                  type: object
                  properties:
                    {{- include "sublet.lending" . | nindent 20 }}
                eviction:
                  description: Which plugins evict, and how the manager paces them.
                  type: object
                  properties:
                    {{- include "sublet.eviction" . | nindent 20 }}
                {{- include "sublet.tuning" . | nindent 16 }}
                {{- include "sublet.system" . | nindent 16 }}
                {{- include "sublet.latency" . | nindent 16 }}
                {{- include "sublet.numa" . | nindent 16 }}
                {{- include "sublet.rollout" . | nindent 16 }}
                {{- include "sublet.admission" . | nindent 16 }}
                cpu:
                  description: How batch gives way on the CPUs, and how services can burst.
                  type: object
                  properties:
                    burst:
                      description: Lets services run past their CPU limits for a while.
                      type: object
                      properties:
                        {{- include "sublet.burst" . | nindent 24 }}
                    batchPriority:
                      description: >-
                        With idle, the default, batch runs only when nothing else wants the CPU. With weight it has a
                        low weight, as Kubernetes gives. With unchanged, its priority is not written.
                      type: string
                      enum: [idle, weight, unchanged]
                    cap:
                      description: A limit on all batch together, while services wait for a CPU because of it.
                      type: object
                      properties:
                        enabled:
                          description: Whether batch is ever capped. The default is true.
                          type: boolean
                        serviceWait:
                          description: The added waiting that counts as harm, from 1% to 100%. The default is 5%.
                          {{- include "sublet.percent" (list 1 100) | nindent 26 }}
                        minimum:
                          description: The lowest cap, from 10m to 4096 cores. The default is 100m.
                          {{- include "sublet.cpu" 10 | nindent 26 }}
                    suppress:
                      description: Holds the BestEffort group to the CPU that all else leaves below a threshold.
                      type: object
                      properties:
                        by:
                          description: With a quota, with a cpuset, or not at all. The default is none.
                          type: string
                          enum: [none, quota, cpuset]
                        threshold:
                          description: The share of the CPUs that all pods may use together. The default is 65%.
                          {{- include "sublet.percent" (list 0 100) | nindent 26 }}
                        minimum:
                          description: The share of the CPUs that the group always gets. The default is 0%.
                          {{- include "sublet.percent" (list 0 100) | nindent 26 }}
                memory:
                  description: >-
                    When memory is taken back. The thresholds reclaimAt, holdAt, evictAt and killAt may not fall in
                    that order, and one that is left out moves as far as the others force it to. Between policies the
                    four move as one unit.
                  type: object
                  x-kubernetes-validations:
                    {{- $earlier := list }}
                    {{- range $step := list "reclaimAt" "holdAt" "evictAt" "killAt" }}
                    {{- range $floor := $earlier }}
                    - rule: >-
                        {{- range list $floor $step }}
                        !has(self.{{ . }}) || !{{ include "sublet.isPercent" (print "self." .) }} ||
                        {{- end }}
                        {{ include "sublet.percentOf" (print "self." $floor) }} <= {{ include "sublet.percentOf" (print "self." $step) }}
                      fieldPath: .{{ $step }}
                      message: this is below {{ $floor }}; raise this or lower that
                    {{- end }}
                    {{- $earlier = append $earlier $step }}
                    {{- end }}
                  properties:
                    qos:
                      description: Protects and throttles the memory of each class. It needs cgroup v2.
                      type: object
                      properties:
                        {{- include "sublet.memoryQoS" . | nindent 24 }}
                    enabled:
                      description: When false, no memory is taken back. The default is true.
                      type: boolean
                    workingSets:
                      description: Whether page cache that services keep using counts as their use. The default is true.
                      type: boolean
                    reclaimAt:
                      description: >-
                        The fullness, with page cache, above which batch's cache can be dropped, from 10% to 99%. The
                        default is 80%.
                      {{- include "sublet.percent" (list 10 99) | nindent 22 }}
                    holdAt:
                      description: The use at which batch may no longer grow, from 10% to 99%. The default is 85%.
                      {{- include "sublet.percent" (list 10 99) | nindent 22 }}
                    evictAt:
                      description: The use at which batch pods are evicted, from 10% to 99%. The default is 90%.
                      {{- include "sublet.percent" (list 10 99) | nindent 22 }}
                    killAt:
                      description: The use at which batch gets no grace, from 10% to 99%. The default is 97%.
                      {{- include "sublet.percent" (list 10 99) | nindent 22 }}
                    longestHold:
                      description: >-
                        How long batch's growth may be held, from 0s, which turns the hold off, to 10m. The default is
                        30s. A job that the hold stalls is let through after a thirtieth of this.
                      {{- include "sublet.duration" "10m" | nindent 22 }}
                    kubeletEvictionSoft:
                      description: >-
                        The kubelet's evictionSoft for memory.available, if it has one, so that sublet acts first. It is
                        an amount, or a share up to 50%.
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: >-
                            type(self) == int ? self >= 0 : {{ include "sublet.isMemory" "self" }} ||
                            ({{ include "sublet.isPercent" "self" }} && {{ include "sublet.percentOf" "self" }} <= 50.0)
                          message: write an amount of memory, like "1Gi", or a percentage up to 50%
                    gracePeriod:
                      description: >-
                        The most that an evicted pod gets from SIGTERM to SIGKILL, from 0s to 1h. The default is 10s.
                      {{- include "sublet.duration" "1h" | nindent 22 }}
