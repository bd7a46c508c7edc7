group: sublet.io
names:
  categories:
  - sublet
  kind: QoSPolicy
  listKind: QoSPolicyList
  plural: qospolicies
  singular: qospolicy
scope: Cluster
versions:
- additionalPrinterColumns:
  - jsonPath: .spec.priority
    name: Priority
    type: integer
  - jsonPath: .spec.nodeSelector
    name: Nodes
    type: string
  - jsonPath: .spec.exempt
    name: Exempt
    type: boolean
  - jsonPath: .spec.drain
    name: Drain
    type: boolean
  - jsonPath: .metadata.creationTimestamp
    name: Age
    type: date
  - jsonPath: .status.phase
    name: Phase
    type: string
  - jsonPath: .status.step
    name: Step
    type: string
  - jsonPath: .status.message
    name: Message
    type: string
  - jsonPath: .spec.namespaces
    name: Namespaces
    priority: 1
    type: string
  - jsonPath: .spec.podSelector
    name: Pods
    priority: 1
    type: string
  name: v1alpha1
  schema:
    openAPIV3Schema:
      description: 'Says what sublet lends on the nodes that it selects, and when that is taken back. A node that no policy
        selects, or only pod-scoped ones, is left untouched. Those that select a node are overlaid field by field: the higher
        priority wins, and then the name that sorts first.'
      properties:
        apiVersion:
          type: string
        kind:
          type: string
        metadata:
          properties:
            name:
              maxLength: 63
              type: string
          type: object
        spec:
          description: Every field is optional, and an empty spec lends on every node with the default settings. With podSelector
            or namespaces a policy is for pods, and besides selectors and priority may set only cpu.batchPriority, memory.gracePeriod,
            eviction.protected, lending.keepRequests, latency, admission and exempt.
          properties:
            admission:
              description: Changes the selected pods as they are created, usually to turn them into batch. It needs the controller.
                Existing pods, static and system-critical pods, and those in kube-system or sublet's own namespace are never
                changed.
              properties:
                annotations:
                  additionalProperties:
                    type: string
                  description: Annotations to set.
                  maxProperties: 64
                  type: object
                  x-kubernetes-validations:
                  - message: write each key as a label's name, like "team" or "example.com/team"
                    rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                cap:
                  description: The most batch resources that the unfinished pods of each of the policy's namespaces may request
                    together. The webhook refuses a pod that would go past it. An amount that is not set is taken from the
                    namespace's ResourceQuotas.
                  properties:
                    cpu:
                      description: The most batch CPU.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write an amount of CPU from 0m to 1000000 cores, like "2" or "500m"
                        rule: 'type(self) == int ? self >= 0 && self <= 1000000 : self.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})?
                          *$'') && quantity(self.trim()).isGreaterThan(quantity(''-1m'')) && !quantity(self.trim()).isGreaterThan(quantity(''1000000''))'
                    memory:
                      description: The most batch memory.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write an amount of memory, like "512Mi" or "4Gi"
                        rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$'')'
                  type: object
                defaultRequest:
                  description: What an onboarded pod requests of a resource for which it states no amount. It is never a limit.
                  properties:
                    cpu:
                      description: The batch CPU. The default is 100m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write an amount of CPU from 0m to 4096 cores, like "2" or "500m"
                        rule: 'type(self) == int ? self >= 0 && self <= 4096 : self.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})?
                          *$'') && quantity(self.trim()).isGreaterThan(quantity(''-1m'')) && !quantity(self.trim()).isGreaterThan(quantity(''4096''))'
                    memory:
                      description: The batch memory. The default is 200Mi.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write an amount of memory, like "512Mi" or "4Gi"
                        rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$'')'
                  type: object
                labels:
                  additionalProperties:
                    maxLength: 63
                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                    type: string
                  description: Labels to set.
                  maxProperties: 64
                  type: object
                  x-kubernetes-validations:
                  - message: write each key as a label's name, like "team" or "example.com/team"
                    rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                namespaceSelector:
                  description: Only the pods of namespaces with these labels are changed.
                  properties:
                    matchExpressions:
                      description: Requirements that must all be met.
                      items:
                        properties:
                          key:
                            description: The label's name.
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                            type: string
                          operator:
                            description: How the label is tested. NotIn also matches where the label is absent.
                            enum:
                            - In
                            - NotIn
                            - Exists
                            - DoesNotExist
                            type: string
                          values:
                            description: At least one for In and NotIn, and none for Exists and DoesNotExist.
                            items:
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - key
                        - operator
                        type: object
                        x-kubernetes-validations:
                        - message: In and NotIn need values, and Exists and DoesNotExist take none
                          rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    matchLabels:
                      additionalProperties:
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                        type: string
                      description: Labels that must all be present, with these values.
                      maxProperties: 64
                      type: object
                      x-kubernetes-validations:
                      - message: write each key as a label's name, like "team" or "example.com/team"
                        rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                  type: object
                  x-kubernetes-map-type: atomic
                onboard:
                  description: '`always` labels each pod as batch and turns its cpu and memory into batch resources. `byPriorityBand`
                    only turns the resources, and only for pods in Koordinator''s batch priority band, which is 5000 to 5999.
                    `never` overrules a lower-priority policy that would onboard the pods. If it is unset, no pod is onboarded.'
                  enum:
                  - always
                  - never
                  - byPriorityBand
                  type: string
                overflowAfter:
                  description: How long an onboarded pod may stay Pending before it is replaced by one on ordinary resources,
                    from 0s to 24h. The default is 1m.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                    rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                      *$'') && duration(self.trim()) <= duration(''24h'')'
                ownerless:
                  description: Whether to onboard pods that have no controller, such as a CI runner's. Nothing replaces such
                    a pod when it is evicted. The default is false.
                  type: boolean
                percent:
                  description: The share of the selected pods that is changed, drawn at random. The default is 100%.
                  maxLength: 16
                  type: string
                  x-kubernetes-validations:
                  - message: write a percentage from 0% to 100%, with its % sign
                    rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01
                      && double(self.find('[0-9.]+')) <= 100.0
                priorityClassName:
                  description: The PriorityClass to give the pods. By default, an onboarded pod that names none gets `sublet-batch`,
                    even if the cluster has a default class with a higher priority. With `""`, each pod keeps what it has.
                  maxLength: 253
                  pattern: ^$|^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  type: string
                resourceNames:
                  description: Which resource names the pods get. Their nodes must advertise the same ones, through `lending.resourceNames`.
                    With `reclaimed`, the request and the limit both become the larger of the two. The default is batch.
                  enum:
                  - batch
                  - reclaimed
                  type: string
                schedulerName:
                  description: The scheduler to give the pods.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  type: string
                weight:
                  description: The share that each of the policy's namespaces gets, relative to other namespaces, when the
                    lendable resources are not enough for all, from 1 to 1000. The default is 1.
                  maximum: 1000
                  minimum: 1
                  type: integer
                whenFull:
                  description: What happens to a pod for which no node has enough batch resources free. With `overflow`, it
                    runs on ordinary resources. With `wait`, it stays Pending until there are enough. The default is overflow.
                  enum:
                  - overflow
                  - wait
                  type: string
              type: object
            annotations:
              description: A pod can ask for its own CPU burst or memory QoS with two of Koordinator's annotations, which
                contain JSON. An annotation overrules the canaries and the policy, within the bounds set here. One that is
                malformed or out of range is ignored, and its pod gets the event `AnnotationIgnored`. In `koordinator.sh/cpuBurst`,
                sublet reads `policy`, `cpuBurstPercent`, `cfsQuotaBurstPercent` and `cfsQuotaBurstPeriodSeconds`. In `koordinator.sh/memoryQOS`,
                it reads `policy`, `minLimitPercent`, `lowLimitPercent`, `throttlingPercent`, `wmarkRatio`, `wmarkScalePermill`
                and `oomKillGroup`.
              properties:
                cpuBurst:
                  description: The most that a bounded annotation can ask for. A field that you leave out comes from cpu.burst.
                  properties:
                    amount:
                      description: How much unused quota a container can save up, as a share of its CPU limit. The kernel
                        allows at most 100%, so a higher value counts as 100%. The default is 100%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 10000%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 10000.0
                    budget:
                      description: How long a container can run at its highest raised quota without a break, up to 24h, or
                        unlimited. Use above the limit spends this time, and use under 60% of the limit earns it back. A container
                        starts with half of it. The default is 5m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self == ''unlimited'' || self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    ceiling:
                      description: The highest that a quota is scaled to, as a share of the limit. The default is 300%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 100% to 10000%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          99.99 && double(self.find('[0-9.]+')) <= 10000.0
                    mode:
                      description: '`kernel` lets a container spend quota that it left unused, and needs Linux 5.14. `scale`
                        raises its quota by a fifth whenever it has been throttled, at most once a second. `both` does both.
                        The default is none.'
                      enum:
                      - none
                      - kernel
                      - scale
                      - both
                      type: string
                  type: object
                memoryQoS:
                  description: The most that a bounded annotation can ask for. A field that you leave out comes from the pod's
                    class in memory.qos.
                  properties:
                    enabled:
                      description: Whether these pods get memory QoS at all.
                      type: boolean
                    high:
                      description: Where a container is throttled (`memory.high`), between its request and its limit. 50%
                        is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted for five
                        minutes.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    low:
                      description: The share of the request that is reclaimed only when nothing else is left.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    min:
                      description: The share of the request that is never reclaimed.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    oomGroup:
                      description: What is killed along with an OOM victim. `class` means every pod in the Burstable or BestEffort
                        cgroup, and is skipped while a system, static or exempt pod is among them. The default is unchanged.
                      enum:
                      - unchanged
                      - process
                      - container
                      - pod
                      - class
                      type: string
                    reclaimAt:
                      description: The share of its limit at which a container's page cache is reclaimed in the background,
                        every 5 s. It needs Linux 5.19.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    reclaimStep:
                      description: How far below `reclaimAt` the background reclaim goes, as a share of the container's limit.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                  type: object
                use:
                  description: '`bounded` lets an annotation ask for less than the policy gives, but not for more. `trusted`
                    gives it what it asks for. `ignored` gives it no effect. The default is bounded.'
                  enum:
                  - bounded
                  - trusted
                  - ignored
                  type: string
              type: object
            canaries:
              description: A list of up to 8 canaries, each of which gives a fixed share of some pods different settings for
                CPU burst or memory QoS. Unlike a rollout's canary, these stay until you change them. If a pod is in several,
                the higher-priority policy wins, and within one policy the later canary. On a plain host, a workload's namespace
                is `run` or `host`.
              items:
                properties:
                  cpuBurst:
                    description: Values that replace those in `cpu.burst`. A field that you leave out comes from there.
                    properties:
                      amount:
                        description: How much unused quota a container can save up, as a share of its CPU limit. The kernel
                          allows at most 100%, so a higher value counts as 100%. The default is 100%.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: write a percentage from 0% to 10000%, with its % sign
                          rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                            > -0.01 && double(self.find('[0-9.]+')) <= 10000.0
                      budget:
                        description: How long a container can run at its highest raised quota without a break, up to 24h,
                          or unlimited. Use above the limit spends this time, and use under 60% of the limit earns it back.
                          A container starts with half of it. The default is 5m.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                          rule: 'type(self) == int ? self == 0 : self == ''unlimited'' || self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                            *$'') && duration(self.trim()) <= duration(''24h'')'
                      ceiling:
                        description: The highest that a quota is scaled to, as a share of the limit. The default is 300%.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: write a percentage from 100% to 10000%, with its % sign
                          rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                            > 99.99 && double(self.find('[0-9.]+')) <= 10000.0
                      mode:
                        description: '`kernel` lets a container spend quota that it left unused, and needs Linux 5.14. `scale`
                          raises its quota by a fifth whenever it has been throttled, at most once a second. `both` does both.
                          The default is none.'
                        enum:
                        - none
                        - kernel
                        - scale
                        - both
                        type: string
                    type: object
                  memoryQoS:
                    description: 'Values that replace those of the pod''s class in `memory.qos`, for batch too. Add `enabled:
                      true` if that class has memory QoS off.'
                    properties:
                      enabled:
                        description: Whether these pods get memory QoS at all.
                        type: boolean
                      high:
                        description: Where a container is throttled (`memory.high`), between its request and its limit. 50%
                          is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted for
                          five minutes.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: write a percentage from 0% to 100%, with its % sign
                          rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                            > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                      low:
                        description: The share of the request that is reclaimed only when nothing else is left.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: write a percentage from 0% to 100%, with its % sign
                          rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                            > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                      min:
                        description: The share of the request that is never reclaimed.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: write a percentage from 0% to 100%, with its % sign
                          rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                            > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                      oomGroup:
                        description: What is killed along with an OOM victim. `class` means every pod in the Burstable or
                          BestEffort cgroup, and is skipped while a system, static or exempt pod is among them. The default
                          is unchanged.
                        enum:
                        - unchanged
                        - process
                        - container
                        - pod
                        - class
                        type: string
                      reclaimAt:
                        description: The share of its limit at which a container's page cache is reclaimed in the background,
                          every 5 s. It needs Linux 5.19.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: write a percentage from 0% to 100%, with its % sign
                          rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                            > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                      reclaimStep:
                        description: How far below `reclaimAt` the background reclaim goes, as a share of the container's
                          limit.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: write a percentage from 0% to 100%, with its % sign
                          rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                            > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    type: object
                  name:
                    description: The canary's name. Renaming a canary picks different pods.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  namespaces:
                    description: The namespaces to draw from. Left out, all.
                    items:
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                  percent:
                    description: The share of the selected pods. Raising it keeps the pods that are already picked.
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: write a percentage from 0% to 100%, with its % sign
                      rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01
                        && double(self.find('[0-9.]+')) <= 100.0
                  podSelector:
                    description: The pods to draw from, by their labels. Left out or empty, all.
                    properties:
                      matchExpressions:
                        description: Requirements that must all be met.
                        items:
                          properties:
                            key:
                              description: The label's name.
                              maxLength: 317
                              pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            operator:
                              description: How the label is tested. NotIn also matches where the label is absent.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: At least one for In and NotIn, and none for Exists and DoesNotExist.
                              items:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - message: In and NotIn need values, and Exists and DoesNotExist take none
                            rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                          type: string
                        description: Labels that must all be present, with these values.
                        maxProperties: 64
                        type: object
                        x-kubernetes-validations:
                        - message: write each key as a label's name, like "team" or "example.com/team"
                          rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                    type: object
                    x-kubernetes-map-type: atomic
                required:
                - name
                - percent
                type: object
                x-kubernetes-validations:
                - message: it changes nothing; give cpuBurst or memoryQoS
                  rule: has(self.cpuBurst) || has(self.memoryQoS)
              maxItems: 8
              type: array
              x-kubernetes-list-map-keys:
              - name
              x-kubernetes-list-type: map
            classes:
              description: Which pods are batch.
              properties:
                by:
                  description: 'What can make a pod batch: a request for a batch resource, the label `sublet.io/class`, Koordinator''s
                    QoS label or Katalyst''s QoS annotation. By default all four count, and if they disagree, the first in
                    that order wins. A static pod is never batch.'
                  items:
                    enum:
                    - request
                    - label
                    - koordinatorLabel
                    - katalystAnnotation
                    type: string
                  type: array
                  x-kubernetes-list-type: atomic
              type: object
            cpu:
              description: How batch gives way on the CPUs, and how services can burst.
              properties:
                batchPriority:
                  description: '`idle` runs batch only when nothing else wants the CPU. `weight` gives batch a low CPU weight,
                    as Kubernetes does. `unchanged` leaves its priority alone. The default is idle.'
                  enum:
                  - idle
                  - weight
                  - unchanged
                  type: string
                burst:
                  description: 'Lets a service with a CPU limit run past it in a spike. Batch, static and exempt pods get
                    no burst. Nor do pods labelled `sublet.io/class: system`, or with Koordinator''s QoS classes LSE and LSR,
                    which have CPUs of their own. On a plain host it is for services whose cgroup has a quota. The kernel
                    refuses a quota below the burst, so turn burst off before you write a lower quota to a cgroup yourself.'
                  properties:
                    amount:
                      description: How much unused quota a container can save up, as a share of its CPU limit. The kernel
                        allows at most 100%, so a higher value counts as 100%. The default is 100%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 10000%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 10000.0
                    budget:
                      description: How long a container can run at its highest raised quota without a break, up to 24h, or
                        unlimited. Use above the limit spends this time, and use under 60% of the limit earns it back. A container
                        starts with half of it. The default is 5m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self == ''unlimited'' || self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    ceiling:
                      description: The highest that a quota is scaled to, as a share of the limit. The default is 300%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 100% to 10000%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          99.99 && double(self.find('[0-9.]+')) <= 10000.0
                    decayAfter:
                      description: A raised quota falls by a fifth whenever it has not been needed this long, up to 1h. The
                        default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    mode:
                      description: '`kernel` lets a container spend quota that it left unused, and needs Linux 5.14. `scale`
                        raises its quota by a fifth whenever it has been throttled, at most once a second. `both` does both.
                        The default is none.'
                      enum:
                      - none
                      - kernel
                      - scale
                      - both
                      type: string
                    nodeThreshold:
                      description: Raised quotas come down while services use this share of the node's CPUs. At 50%, quotas
                        rise only below 45%. The default is 50%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                  type: object
                cap:
                  description: The CPU cap, which limits all batch together while services wait for a CPU because of it.
                  properties:
                    enabled:
                      description: Whether batch is ever capped. The default is true.
                      type: boolean
                    minimum:
                      description: The lowest cap, from 10m to 4096 cores. The default is 100m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write an amount of CPU from 10m to 4096 cores, like "2" or "500m"
                        rule: 'type(self) == int ? self >= 1 && self <= 4096 : self.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})?
                          *$'') && quantity(self.trim()).isGreaterThan(quantity(''9m'')) && !quantity(self.trim()).isGreaterThan(quantity(''4096''))'
                    serviceWait:
                      description: By how many percentage points a service's wait for a CPU must exceed its allowance before
                        batch is capped, from 1% to 100%. The default is 5%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 1% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          0.99 && double(self.find('[0-9.]+')) <= 100.0
                  type: object
                suppress:
                  description: 'Keeps the whole node''s CPU use below a threshold at all times, as Koordinator does. The BestEffort
                    cgroup gets `capacity * threshold - use of everything else`. With 10 cores, a threshold of 65% and 4 cores
                    in use, it gets 2.5. That amount falls at once, and rises by a tenth of the node each second. It also
                    limits BestEffort pods that are not batch, so first give kube-proxy and the like a CPU request. A batch
                    pod that also has ordinary requests is not BestEffort, and gets the same amount for itself, so such pods
                    can together exceed the threshold. Two annotations on the Node can keep more from batch. `node.koordinator.sh/reservation`
                    is like `{"resources": {"cpu": "2", "memory": "4Gi"}, "reservedCPUs": "0-3"}`, and also lowers what is
                    lendable. `node.koordinator.sh/system-qos-resource` is like `{"cpuset": "0-1"}`.'
                  properties:
                    by:
                      description: '`quota` gives the cgroup a CPU quota, which replaces batch pods'' own CPU limits. `cpuset`
                        confines it to at least 2 whole CPUs, avoiding those that the kubelet has assigned exclusively. On
                        cgroup v1, a cpuset reaches a container only once it is running, and never an init container. The
                        default is none.'
                      enum:
                      - none
                      - quota
                      - cpuset
                      type: string
                    minimum:
                      description: The share of the CPUs that the cgroup always gets. Set it to 5% or so, because with no
                        minimum a pod can take very long to start. The default is 0%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    threshold:
                      description: The share of the CPUs that the whole node may use. The default is 65%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                  type: object
              type: object
            drain:
              description: 'Takes sublet off the selected nodes: it stops lending, evicts every pod that requests batch resources,
                and puts back every value. Unlike kubectl drain, it evicts no service. It overrules exempt. The default is
                false.'
              type: boolean
            eviction:
              description: 'A plugin is one reason to evict, with its own threshold. The default plugins are enough for most
                clusters, and the others mainly reproduce Koordinator''s and Katalyst''s behaviour. Two plugins never evict
                for the same shortage, and a pod or node that has not been measured triggers none. With `memory.enabled: false`,
                only the plugins that you turn on by name evict. Logs write a name like `memoryPressure` as `memory-pressure`.'
              properties:
                batchMemoryUsage:
                  description: Evicts batch when the node's memory use reaches `at`, as Koordinator does. sublet's own rule
                    is `memoryPressure`.
                  properties:
                    at:
                      description: Start evicting at this share of the node's capacity. The default is 70%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    enabled:
                      description: Whether the plugin runs. The default is false.
                      type: boolean
                    gracePeriod:
                      description: The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    graceRule:
                      description: Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is
                        not used. The default is atMost.
                      enum:
                      - atMost
                      - exactly
                      - podsOwn
                      type: string
                    highestPriority:
                      description: A pod that has opted in is never evicted if its priority is above this. A pod without a
                        priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is
                        5999.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    order:
                      description: Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss
                        that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the
                        largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority`
                        goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`,
                        and can take a service before batch. The default is leastWork.
                      enum:
                      - leastWork
                      - largest
                      - priority
                      - busiest
                      - evictionPriority
                      type: string
                    pause:
                      description: How long the plugin waits after it has evicted, from 0s to 1h. The default is 4s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    severity:
                      description: '`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims
                        at once. The default is hard.'
                      enum:
                      - soft
                      - hard
                      type: string
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 0s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    until:
                      description: Stop evicting at this use. By default it is two points below `at`, which you must give
                        in the same policy.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    victims:
                      description: 'Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled:
                        "true"`, and `shared` is batch and every service without exclusive CPUs. The default is batch.'
                      enum:
                      - batch
                      - optedIn
                      - shared
                      type: string
                    wholePercents:
                      description: Round the use down to a whole percent, as Koordinator does. The default is false.
                      type: boolean
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .until
                    message: give at too, and keep until <= at
                    rule: '!has(self.until) || (has(self.at) && ( !self.at.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *%
                      *$'') || !self.until.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.until.find(''[0-9.]+''))
                      <= double(self.at.find(''[0-9.]+''))))'
                conditionHold:
                  description: How long the Node's BatchPressure condition outlasts the pressure, from 0s to 1h. The default
                    is 1m.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                    rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                      *$'') && duration(self.trim()) <= duration(''1h'')'
                cpuStarvation:
                  description: Evicts some batch while batch as a whole can get too little of the CPU that it requests, so
                    that the remaining jobs make progress.
                  properties:
                    at:
                      description: Start evicting when batch can get only this share of the CPU that it requests. The default
                        is 20%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    busy:
                      description: Evict only if batch uses this share of the CPU that it can get. This is ignored while it
                        can get under one core. The default is 90%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    enabled:
                      description: Whether the plugin runs. The default is false.
                      type: boolean
                    evict:
                      description: How much to evict. If batch requests 100 cores and can get 10, and `until` is 20%, then
                        `excess` evicts 50 cores of requests, which reaches that share. `shortfall` evicts only the 10 cores
                        that are lacking, as Koordinator does. The default is excess.
                      enum:
                      - excess
                      - shortfall
                      type: string
                    gracePeriod:
                      description: The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    graceRule:
                      description: Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is
                        not used. The default is atMost.
                      enum:
                      - atMost
                      - exactly
                      - podsOwn
                      type: string
                    highestPriority:
                      description: A pod that has opted in is never evicted if its priority is above this. A pod without a
                        priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is
                        5999.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    order:
                      description: Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss
                        that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the
                        largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority`
                        goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`,
                        and can take a service before batch. The default is leastWork.
                      enum:
                      - leastWork
                      - largest
                      - priority
                      - busiest
                      - evictionPriority
                      type: string
                    pause:
                      description: How long the plugin waits after it has evicted, from 0s to 1h. The default is 0s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    severity:
                      description: '`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims
                        at once. The default is soft.'
                      enum:
                      - soft
                      - hard
                      type: string
                    supply:
                      description: 'How to measure the CPU that batch can get: what is `available` to it now, or what is `lendable`.
                        The default is available.'
                      enum:
                      - available
                      - lendable
                      type: string
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 5m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    until:
                      description: Stop evicting at this share. By default it equals `at`, which you must give in the same
                        policy.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    victims:
                      description: 'Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled:
                        "true"`, and `shared` is batch and every service without exclusive CPUs. The default is batch.'
                      enum:
                      - batch
                      - optedIn
                      - shared
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .until
                    message: give at too, and keep until >= at
                    rule: '!has(self.until) || (has(self.at) && ( !self.at.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *%
                      *$'') || !self.until.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.until.find(''[0-9.]+''))
                      >= double(self.at.find(''[0-9.]+''))))'
                cpuUsage:
                  description: Evicts pods that opt in, services included, when the node's CPU use reaches `at`.
                  properties:
                    at:
                      description: Start evicting at this share of the node's capacity. The default is 70%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    enabled:
                      description: Whether the plugin runs. The default is false.
                      type: boolean
                    gracePeriod:
                      description: The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    graceRule:
                      description: Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is
                        not used. The default is atMost.
                      enum:
                      - atMost
                      - exactly
                      - podsOwn
                      type: string
                    highestPriority:
                      description: A pod that has opted in is never evicted if its priority is above this. A pod without a
                        priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is
                        5999.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    order:
                      description: Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss
                        that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the
                        largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority`
                        goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`,
                        and can take a service before batch. The default is leastWork.
                      enum:
                      - leastWork
                      - largest
                      - priority
                      - busiest
                      - evictionPriority
                      type: string
                    pause:
                      description: How long the plugin waits after it has evicted, from 0s to 1h. The default is 20s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    severity:
                      description: '`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims
                        at once. The default is hard.'
                      enum:
                      - soft
                      - hard
                      type: string
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    until:
                      description: Stop evicting at this use. By default it is two points below `at`, which you must give
                        in the same policy.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    victims:
                      description: 'Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled:
                        "true"`, and `shared` is batch and every service without exclusive CPUs. The default is optedIn.'
                      enum:
                      - batch
                      - optedIn
                      - shared
                      type: string
                    wholePercents:
                      description: Round the use down to a whole percent, as Koordinator does. The default is false.
                      type: boolean
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .until
                    message: give at too, and keep until <= at
                    rule: '!has(self.until) || (has(self.at) && ( !self.at.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *%
                      *$'') || !self.until.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.until.find(''[0-9.]+''))
                      <= double(self.at.find(''[0-9.]+''))))'
                memoryLimit:
                  description: Evicts a batch pod that uses more than 106% of its own memory limit, plus 16Mi. That happens
                    if the pod grew before sublet could write the limit.
                  properties:
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 0s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                  type: object
                memoryPressure:
                  description: Evicts batch at memory.evictAt. When the kernel is about to kill, the tolerance is ignored.
                  properties:
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 0s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                  type: object
                memoryStall:
                  description: Evicts while memory is 95% full, page cache included, and services stall on it. It frees 1%
                    of the memory, and then pauses. It needs pressure stall information.
                  properties:
                    at:
                      description: The share of the time that a service must stall, from 1% to 100%. The default is 10%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 1% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          0.99 && double(self.find('[0-9.]+')) <= 100.0
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    enabled:
                      description: Whether the plugin runs. The default is false.
                      type: boolean
                    gracePeriod:
                      description: The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    graceRule:
                      description: Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is
                        not used. The default is atMost.
                      enum:
                      - atMost
                      - exactly
                      - podsOwn
                      type: string
                    highestPriority:
                      description: A pod that has opted in is never evicted if its priority is above this. A pod without a
                        priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is
                        5999.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    order:
                      description: Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss
                        that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the
                        largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority`
                        goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`,
                        and can take a service before batch. The default is leastWork.
                      enum:
                      - leastWork
                      - largest
                      - priority
                      - busiest
                      - evictionPriority
                      type: string
                    pause:
                      description: How long the plugin waits after it has evicted, from 0s to 1h. The default is 30s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    services:
                      description: How many services must stall. The default is 1.
                      maximum: 1000
                      minimum: 1
                      type: integer
                    severity:
                      description: '`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims
                        at once. The default is hard.'
                      enum:
                      - soft
                      - hard
                      type: string
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 15s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    victims:
                      description: 'Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled:
                        "true"`, and `shared` is batch and every service without exclusive CPUs. The default is batch.'
                      enum:
                      - batch
                      - optedIn
                      - shared
                      type: string
                  type: object
                memoryUsage:
                  description: Like `batchMemoryUsage`, but it evicts any pod that opts in, services included.
                  properties:
                    at:
                      description: Start evicting at this share of the node's capacity. The default is 70%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    enabled:
                      description: Whether the plugin runs. The default is false.
                      type: boolean
                    gracePeriod:
                      description: The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    graceRule:
                      description: Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is
                        not used. The default is atMost.
                      enum:
                      - atMost
                      - exactly
                      - podsOwn
                      type: string
                    highestPriority:
                      description: A pod that has opted in is never evicted if its priority is above this. A pod without a
                        priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is
                        5999.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    order:
                      description: Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss
                        that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the
                        largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority`
                        goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`,
                        and can take a service before batch. The default is leastWork.
                      enum:
                      - leastWork
                      - largest
                      - priority
                      - busiest
                      - evictionPriority
                      type: string
                    pause:
                      description: How long the plugin waits after it has evicted, from 0s to 1h. The default is 4s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    severity:
                      description: '`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims
                        at once. The default is hard.'
                      enum:
                      - soft
                      - hard
                      type: string
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 0s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    until:
                      description: Stop evicting at this use. By default it is two points below `at`, which you must give
                        in the same policy.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    victims:
                      description: 'Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled:
                        "true"`, and `shared` is batch and every service without exclusive CPUs. The default is optedIn.'
                      enum:
                      - batch
                      - optedIn
                      - shared
                      type: string
                    wholePercents:
                      description: Round the use down to a whole percent, as Koordinator does. The default is false.
                      type: boolean
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .until
                    message: give at too, and keep until <= at
                    rule: '!has(self.until) || (has(self.at) && ( !self.at.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *%
                      *$'') || !self.until.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.until.find(''[0-9.]+''))
                      <= double(self.at.find(''[0-9.]+''))))'
                memoryWatermark:
                  description: Evicts while the kernel's background reclaim cannot keep up. That is when free memory is below
                    the level of `vm.watermark_scale_factor`, and under 10% of the memory is available. It frees 1% of the
                    memory, and then pauses.
                  properties:
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    enabled:
                      description: Whether the plugin runs. The default is false.
                      type: boolean
                    gracePeriod:
                      description: The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    graceRule:
                      description: Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is
                        not used. The default is atMost.
                      enum:
                      - atMost
                      - exactly
                      - podsOwn
                      type: string
                    highestPriority:
                      description: A pod that has opted in is never evicted if its priority is above this. A pod without a
                        priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is
                        5999.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    minimum:
                      description: It also evicts while less than this is available, page cache included. The default is 0.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write an amount of memory, like "512Mi" or "4Gi"
                        rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$'')'
                    order:
                      description: Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss
                        that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the
                        largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority`
                        goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`,
                        and can take a service before batch. The default is leastWork.
                      enum:
                      - leastWork
                      - largest
                      - priority
                      - busiest
                      - evictionPriority
                      type: string
                    pause:
                      description: How long the plugin waits after it has evicted, from 0s to 1h. The default is 30s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    severity:
                      description: '`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims
                        at once. The default is hard.'
                      enum:
                      - soft
                      - hard
                      type: string
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 10s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    victims:
                      description: 'Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled:
                        "true"`, and `shared` is batch and every service without exclusive CPUs. The default is batch.'
                      enum:
                      - batch
                      - optedIn
                      - shared
                      type: string
                  type: object
                numaLentMemory:
                  description: Evicts batch that uses memory which is promised to pinned pods, if moving it to other NUMA
                    nodes did not free enough.
                  properties:
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    enabled:
                      description: Whether the plugin runs. The default is true.
                      type: boolean
                    gracePeriod:
                      description: The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    graceRule:
                      description: Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is
                        not used. The default is atMost.
                      enum:
                      - atMost
                      - exactly
                      - podsOwn
                      type: string
                    highestPriority:
                      description: A pod that has opted in is never evicted if its priority is above this. A pod without a
                        priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is
                        5999.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    order:
                      description: Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss
                        that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the
                        largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority`
                        goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`,
                        and can take a service before batch. The default is leastWork.
                      enum:
                      - leastWork
                      - largest
                      - priority
                      - busiest
                      - evictionPriority
                      type: string
                    pause:
                      description: How long the plugin waits after it has evicted, from 0s to 1h. The default is 4s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    severity:
                      description: '`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims
                        at once. The default is hard.'
                      enum:
                      - soft
                      - hard
                      type: string
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 15s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    victims:
                      description: 'Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled:
                        "true"`, and `shared` is batch and every service without exclusive CPUs. The default is batch.'
                      enum:
                      - batch
                      - optedIn
                      - shared
                      type: string
                  type: object
                numaMemoryPressure:
                  description: Evicts batch from NUMA nodes that have pinned pods and are nearly full.
                  properties:
                    at:
                      description: Start evicting at this share of those NUMA nodes' memory. The default is 90%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    enabled:
                      description: Whether the plugin runs. The default is true.
                      type: boolean
                    gracePeriod:
                      description: The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    graceRule:
                      description: Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is
                        not used. The default is atMost.
                      enum:
                      - atMost
                      - exactly
                      - podsOwn
                      type: string
                    highestPriority:
                      description: A pod that has opted in is never evicted if its priority is above this. A pod without a
                        priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is
                        5999.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    order:
                      description: Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss
                        that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the
                        largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority`
                        goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`,
                        and can take a service before batch. The default is leastWork.
                      enum:
                      - leastWork
                      - largest
                      - priority
                      - busiest
                      - evictionPriority
                      type: string
                    pause:
                      description: How long the plugin waits after it has evicted, from 0s to 1h. The default is 4s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    severity:
                      description: '`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims
                        at once. The default is hard.'
                      enum:
                      - soft
                      - hard
                      type: string
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 0s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    until:
                      description: Stop evicting at this use. By default it is two points below `at`, which you must give
                        in the same policy.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    victims:
                      description: 'Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled:
                        "true"`, and `shared` is batch and every service without exclusive CPUs. The default is batch.'
                      enum:
                      - batch
                      - optedIn
                      - shared
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .until
                    message: give at too, and keep until <= at
                    rule: '!has(self.until) || (has(self.at) && ( !self.at.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *%
                      *$'') || !self.until.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.until.find(''[0-9.]+''))
                      <= double(self.at.find(''[0-9.]+''))))'
                numaUnplaced:
                  description: Evicts a pod that fits no NUMA nodes and would run unpinned, so that its replacement may land
                    elsewhere. It takes only a pod that has an owner, and that sublet failed to place before it started, in
                    the last 5 minutes. To avoid a loop, it then leaves that owner's pods alone for a minute. That pause doubles
                    with each eviction, up to 64 minutes.
                  properties:
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    enabled:
                      description: Whether the plugin runs. The default is false.
                      type: boolean
                    gracePeriod:
                      description: The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    graceRule:
                      description: Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is
                        not used. The default is atMost.
                      enum:
                      - atMost
                      - exactly
                      - podsOwn
                      type: string
                    highestPriority:
                      description: A pod that has opted in is never evicted if its priority is above this. A pod without a
                        priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is
                        5999.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    order:
                      description: Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss
                        that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the
                        largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority`
                        goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`,
                        and can take a service before batch. The default is leastWork.
                      enum:
                      - leastWork
                      - largest
                      - priority
                      - busiest
                      - evictionPriority
                      type: string
                    pause:
                      description: How long the plugin waits after it has evicted, from 0s to 1h. The default is 0s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    severity:
                      description: '`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims
                        at once. The default is soft.'
                      enum:
                      - soft
                      - hard
                      type: string
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 0s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    victims:
                      description: 'Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled:
                        "true"`, and `shared` is batch and every service without exclusive CPUs. The default is shared.'
                      enum:
                      - batch
                      - optedIn
                      - shared
                      type: string
                  type: object
                ownerInterval:
                  description: 'After a plugin with `severity: soft` evicts a pod, how long it spares that owner''s other
                    pods on the node, from 0s to 1h. The default is 30s.'
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                    rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                      *$'') && duration(self.trim()) <= duration(''1h'')'
                perMinute:
                  description: 'The most pods that plugins with `severity: soft` evict from a node in a minute. The default
                    is 6.'
                  maximum: 1000
                  minimum: 1
                  type: integer
                podAnnotations:
                  description: Lets a pod opt out of eviction, as Koordinator and Katalyst do. It can do so with the annotation
                    `koordinator.sh/eviction-policy`, with Katalyst's `rss_overuse_threshold`, or with the annotation of a
                    static pod. The default is false.
                  type: boolean
                protected:
                  description: 'These pods are evicted only under `drain: true`, or when the kernel is about to kill or the
                    kubelet is about to evict. Static and system-critical pods are always protected.'
                  type: boolean
                reclaimedResources:
                  description: Evicts while batch requests far more than is lendable. For this, what is lendable is worked
                    out from present use and not from the forecast, so a past peak or a new service's request evicts nobody.
                    For CPU, the tolerance is at least a minute.
                  properties:
                    cpu:
                      description: The threshold for cpu.
                      properties:
                        above:
                          description: Start evicting when batch requests this share of what is lendable, from 0% to 100000%.
                            The default is 150%.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100000%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100000.0
                        enabled:
                          description: Whether this resource is checked. The default is true.
                          type: boolean
                        skipAtZero:
                          description: Skip this resource while none of it is lendable. The default is false.
                          type: boolean
                        until:
                          description: Stop evicting at this share. By default it equals `above`, which you must give in the
                            same policy.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100000%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100000.0
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .until
                        message: give above too, and keep until <= above
                        rule: '!has(self.until) || (has(self.above) && ( !self.above.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)
                          *% *$'') || !self.until.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.until.find(''[0-9.]+''))
                          <= double(self.above.find(''[0-9.]+''))))'
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    enabled:
                      description: 'Whether the plugin runs. The default is true. If it is unset, `memory.enabled: false`
                        turns it off.'
                      type: boolean
                    gracePeriod:
                      description: The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    graceRule:
                      description: Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is
                        not used. The default is atMost.
                      enum:
                      - atMost
                      - exactly
                      - podsOwn
                      type: string
                    highestPriority:
                      description: A pod that has opted in is never evicted if its priority is above this. A pod without a
                        priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is
                        5999.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    memory:
                      description: The threshold for memory.
                      properties:
                        above:
                          description: Start evicting when batch requests this share of what is lendable, from 0% to 100000%.
                            The default is 120%.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100000%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100000.0
                        enabled:
                          description: Whether this resource is checked. The default is true.
                          type: boolean
                        skipAtZero:
                          description: Skip this resource while none of it is lendable. The default is false.
                          type: boolean
                        until:
                          description: Stop evicting at this share. By default it equals `above`, which you must give in the
                            same policy.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100000%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100000.0
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .until
                        message: give above too, and keep until <= above
                        rule: '!has(self.until) || (has(self.above) && ( !self.above.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)
                          *% *$'') || !self.until.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.until.find(''[0-9.]+''))
                          <= double(self.above.find(''[0-9.]+''))))'
                    order:
                      description: Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss
                        that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the
                        largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority`
                        goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`,
                        and can take a service before batch. The default is leastWork.
                      enum:
                      - leastWork
                      - largest
                      - priority
                      - busiest
                      - evictionPriority
                      type: string
                    pause:
                      description: How long the plugin waits after it has evicted, from 0s to 1h. The default is 0s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    severity:
                      description: '`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims
                        at once. The default is soft.'
                      enum:
                      - soft
                      - hard
                      type: string
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 5m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    victims:
                      description: 'Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled:
                        "true"`, and `shared` is batch and every service without exclusive CPUs. The default is batch.'
                      enum:
                      - batch
                      - optedIn
                      - shared
                      type: string
                  type: object
                rssOveruse:
                  description: Evicts a pod that uses more memory than it requests, not counting page cache.
                  properties:
                    above:
                      description: Use, as a share of the request, from 1% to 100000%. The default is 105%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 1% to 100000%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          0.99 && double(self.find('[0-9.]+')) <= 100000.0
                    dryRun:
                      description: Report the victims, and evict none. The default is false.
                      type: boolean
                    enabled:
                      description: Whether the plugin runs. The default is false.
                      type: boolean
                    gracePeriod:
                      description: The time from SIGTERM to SIGKILL, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    graceRule:
                      description: Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is
                        not used. The default is atMost.
                      enum:
                      - atMost
                      - exactly
                      - podsOwn
                      type: string
                    highestPriority:
                      description: A pod that has opted in is never evicted if its priority is above this. A pod without a
                        priority counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500. The default is
                        5999.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    order:
                      description: Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss
                        that frees enough. `largest` takes the largest. `priority` takes the lowest priority and then the
                        largest. `busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority`
                        goes by the annotation `koordinator.sh/eviction-priority`, then priority, then the label `koordinator.sh/priority`,
                        and can take a service before batch. The default is leastWork.
                      enum:
                      - leastWork
                      - largest
                      - priority
                      - busiest
                      - evictionPriority
                      type: string
                    pause:
                      description: How long the plugin waits after it has evicted, from 0s to 1h. The default is 0s.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''1h'')'
                    request:
                      description: '`ordinary` skips pods that request only batch memory. The default is any.'
                      enum:
                      - any
                      - ordinary
                      type: string
                    severity:
                      description: '`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims
                        at once. The default is soft.'
                      enum:
                      - soft
                      - hard
                      type: string
                    tolerance:
                      description: How long the threshold must be met without a break, from 0s to 24h. The default is 1m.
                      maxLength: 32
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                        rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                          *$'') && duration(self.trim()) <= duration(''24h'')'
                    victims:
                      description: 'Who can be evicted. The last two include services: `optedIn` is any pod labelled `koordinator.sh/eviction-enabled:
                        "true"`, and `shared` is batch and every service without exclusive CPUs. The default is batch.'
                      enum:
                      - batch
                      - optedIn
                      - shared
                      type: string
                  type: object
              type: object
            exempt:
              description: Leaves the selected nodes or pods untouched, and puts back what was changed. Beware that running
                batch then has no limits and is never evicted. To take sublet off a node, use `drain` instead. The default
                is false.
              type: boolean
            io:
              description: Limits on batch's use of the disks.
              properties:
                batch:
                  description: A list of up to 32 fixed limits, which apply on an idle disk too. On Kubernetes they limit
                    the whole BestEffort cgroup, and so also BestEffort pods that are not batch. A batch pod that is not BestEffort
                    gets the same limits for itself, as does each batch container on cgroup v1, so those can together do more.
                    Limiting buffered writes needs cgroup v2 and ext4, xfs, btrfs or f2fs. A higher-priority policy's list
                    replaces a lower one's.
                  items:
                    properties:
                      device:
                        description: A disk or one of its partitions, like /dev/sda or 8:0, or * for every physical disk that
                          no other entry names. Links such as /dev/mapper/* are not followed.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: write it like "/dev/sda" or "8:0", or "*" for every disk
                          rule: self.matches('^([*]|/dev/[-A-Za-z0-9]+|[1-9][0-9]{0,2}:(0|[1-9][0-9]{0,5}))$')
                      readBytes:
                        description: The most bytes that batch may read in a second.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write an amount of memory, like "512Mi" or "4Gi"
                          rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$'')'
                      readOperations:
                        description: The most reads in a second.
                        maximum: 1000000000
                        minimum: 2
                        type: integer
                      weight:
                        description: Batch's weight, against the usual 100. It needs the BFQ scheduler or io.cost.qos on that
                          disk, and sublet turns on neither.
                        maximum: 1000
                        minimum: 1
                        type: integer
                      writeBytes:
                        description: The most bytes that batch may write in a second.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write an amount of memory, like "512Mi" or "4Gi"
                          rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$'')'
                      writeOperations:
                        description: The most writes in a second.
                        maximum: 1000000000
                        minimum: 2
                        type: integer
                    required:
                    - device
                    type: object
                  maxItems: 32
                  type: array
                  x-kubernetes-list-map-keys:
                  - device
                  x-kubernetes-list-type: map
                cap:
                  description: The disk cap, which limits batch's rate on a disk while services suffer because of it.
                  properties:
                    enabled:
                      description: Whether batch ever gets a disk cap. The default is true.
                      type: boolean
                    minimum:
                      description: The share of its rate that batch always keeps, from 1% to 75%. The default is 33%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 1% to 75%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          0.99 && double(self.find('[0-9.]+')) <= 75.0
                  type: object
              type: object
            latency:
              description: A latency objective for the selected services. While their latency is above the target, batch gets
                a CPU cap and a disk cap, for as long as those help. If the latency cannot be fetched, nothing is capped,
                and `sublet status` says why. A pod cannot choose the URL, and the agent sends no credentials and follows
                no redirect.
              properties:
                endpoint:
                  description: A histogram, summary or gauge that each pod serves over HTTP, in Prometheus' text format. If
                    several series match, histograms are added up, and for summaries and gauges the highest value is used.
                    Prefer a histogram, because a summary can lag by minutes. A quantile of 0.99 needs 100 requests in the
                    window, so give a quiet service a longer `window`.
                  properties:
                    labels:
                      additionalProperties:
                        type: string
                      description: Only the series with these labels count.
                      maxProperties: 16
                      type: object
                    metric:
                      description: The metric's name, without labels.
                      maxLength: 256
                      pattern: ^[A-Za-z0-9_:]+$
                      type: string
                    path:
                      description: The page's path. The default is /metrics.
                      maxLength: 256
                      pattern: ^/[-A-Za-z0-9/._~%?=&\[\]]*$
                      type: string
                    port:
                      description: The port, on the pod's own address or, on a plain host, on 127.0.0.1.
                      maximum: 65535
                      minimum: 1
                      type: integer
                    quantile:
                      description: The quantile to take from a histogram or a summary. The default is 0.99.
                      maximum: 0.9999
                      minimum: 0.5
                      type: number
                  required:
                  - port
                  - metric
                  type: object
                prometheus:
                  description: An instant query to Prometheus, whose greatest sample is the latency. With the chart's hostNetwork,
                    the agent does not use the cluster's DNS, so give an address.
                  properties:
                    query:
                      description: The PromQL query. `$namespace`, `$pod` and `$node` are replaced for each pod.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    url:
                      description: The server, like http://prometheus.monitoring:9090.
                      maxLength: 256
                      pattern: ^https?://[-A-Za-z0-9/._~%:\[\]]+$
                      type: string
                  required:
                  - url
                  - query
                  type: object
                target:
                  description: The highest acceptable latency, up to 1h.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                    rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                      *$'') && duration(self.trim()) <= duration(''1h'')'
                unit:
                  description: The metric's unit. The default is seconds.
                  enum:
                  - seconds
                  - milliseconds
                  - microseconds
                  type: string
                window:
                  description: The time over which the latency is measured, up to 10m. sublet waits this long after each change
                    of a cap. The default is 3s for an endpoint and 30s for Prometheus.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write a duration from 0s to 10m, like "500ms", "10s" or "2m"
                    rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                      *$'') && duration(self.trim()) <= duration(''10m'')'
              required:
              - target
              type: object
              x-kubernetes-validations:
              - message: give exactly one of endpoint and prometheus
                rule: has(self.endpoint) != has(self.prometheus)
              - fieldPath: .target
                message: no request takes no time; raise it
                rule: type(self.target) == string && self.target.matches('[1-9]')
            lending:
              description: How much is lendable, and the names under which it is advertised.
              properties:
                average:
                  description: The time over which use is averaged, from 0s to 1h. The `forecast` formula ignores it. The
                    default is 0s.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                    rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                      *$'') && duration(self.trim()) <= duration(''1h'')'
                batchBy:
                  description: Which pods count as batch when sublet works out what is lendable. `class` means batch pods.
                    `priorityBand` means pods in Koordinator's batch and free priority bands. The default is class.
                  enum:
                  - class
                  - priorityBand
                  type: string
                cpuCeiling:
                  description: The most that is lent, as a share of the node's cpu. The default is 100%.
                  maxLength: 16
                  type: string
                  x-kubernetes-validations:
                  - message: write a percentage from 0% to 100%, with its % sign
                    rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01
                      && double(self.find('[0-9.]+')) <= 100.0
                cpuEvictionFloor:
                  description: When deciding on evictions, sublet assumes that at least this much is lendable. The advertised
                    amount is not raised to match. The default is 0.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write an amount of CPU from 0m to 4096 cores, like "2" or "500m"
                    rule: 'type(self) == int ? self >= 0 && self <= 4096 : self.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})?
                      *$'') && quantity(self.trim()).isGreaterThan(quantity(''-1m'')) && !quantity(self.trim()).isGreaterThan(quantity(''4096''))'
                cpuFixedAmount:
                  description: Unless it is 0, the Node advertises this in place of the lendable amount, so that Cluster Autoscaler
                    finds nodes of one size alike. After an eviction, the Node advertises only what is lendable, until that
                    reaches this amount again. An amount that the margin, reserve or ceiling rules out is skipped. The default
                    is 0.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write an amount of CPU from 0m to 4096 cores, like "2" or "500m"
                    rule: 'type(self) == int ? self >= 0 && self <= 4096 : self.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})?
                      *$'') && quantity(self.trim()).isGreaterThan(quantity(''-1m'')) && !quantity(self.trim()).isGreaterThan(quantity(''4096''))'
                cpuFormula:
                  description: 'What is kept for services and the system: their expected peak (forecast), their use (usage),
                    their requests (request), or for each service the greater of its use and its request (maxUsageRequest).
                    The last three are Koordinator''s formulas. The default is forecast.'
                  enum:
                  - forecast
                  - usage
                  - request
                  - maxUsageRequest
                  type: string
                cpuMargin:
                  description: The share of the node's cpu that is never lent, from 0% to 100%. The default is 10%.
                  maxLength: 16
                  type: string
                  x-kubernetes-validations:
                  - message: write a percentage from 0% to 100%, with its % sign
                    rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01
                      && double(self.find('[0-9.]+')) <= 100.0
                cpuReserve:
                  description: An amount that is never lent, besides the margin. The default is 0.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write an amount of CPU from 0m to 4096 cores, like "2" or "500m"
                    rule: 'type(self) == int ? self >= 0 && self <= 4096 : self.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})?
                      *$'') && quantity(self.trim()).isGreaterThan(quantity(''-1m'')) && !quantity(self.trim()).isGreaterThan(quantity(''4096''))'
                enabled:
                  description: When false, nothing is lendable, and the node advertises only what its pods already request.
                    The default is true.
                  type: boolean
                keepRequests:
                  description: The CPU and memory that the selected pods request are never lent, however little of them they
                    use. The default is false.
                  type: boolean
                memoryCeiling:
                  description: The most that is lent, as a share of the node's memory. The default is 100%.
                  maxLength: 16
                  type: string
                  x-kubernetes-validations:
                  - message: write a percentage from 0% to 100%, with its % sign
                    rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01
                      && double(self.find('[0-9.]+')) <= 100.0
                memoryEvictionFloor:
                  description: When deciding on evictions, sublet assumes that at least this much is lendable. The advertised
                    amount is not raised to match. The default is 0.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write an amount of memory, like "512Mi" or "4Gi"
                    rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$'')'
                memoryFixedAmount:
                  description: Unless it is 0, the Node advertises this in place of the lendable amount, so that Cluster Autoscaler
                    finds nodes of one size alike. After an eviction, the Node advertises only what is lendable, until that
                    reaches this amount again. An amount that the margin, reserve or ceiling rules out is skipped. The default
                    is 0.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write an amount of memory, like "512Mi" or "4Gi"
                    rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$'')'
                memoryFormula:
                  description: 'What is kept for services and the system: their expected peak (forecast), their use (usage),
                    their requests (request), or for each service the greater of its use and its request (maxUsageRequest).
                    The last three are Koordinator''s formulas. The default is forecast.'
                  enum:
                  - forecast
                  - usage
                  - request
                  - maxUsageRequest
                  type: string
                memoryMargin:
                  description: The share of the node's memory that is never lent, from 0% to 100%. The default is 20%.
                  maxLength: 16
                  type: string
                  x-kubernetes-validations:
                  - message: write a percentage from 0% to 100%, with its % sign
                    rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01
                      && double(self.find('[0-9.]+')) <= 100.0
                memoryReserve:
                  description: An amount that is never lent, besides the margin. The default is 0.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write an amount of memory, like "512Mi" or "4Gi"
                    rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$'')'
                resourceNames:
                  description: The names of the batch resources that the Node advertises. `batch` means `kubernetes.io/batch-cpu`
                    and `batch-memory`. `reclaimed` means Katalyst's `resource.katalyst.kubewharf.io/reclaimed_millicpu` and
                    `reclaimed_memory`, for which a request must equal its limit, and which a ResourceQuota does count. If
                    you list both, they share one amount. A name that you remove stays until its last pod has gone. The default
                    is batch.
                  items:
                    enum:
                    - batch
                    - reclaimed
                    type: string
                  minItems: 1
                  type: array
                  x-kubernetes-list-type: atomic
                warmUp:
                  description: How long the forecast assumes that a new service uses all that it requests, from 0s to 24h.
                    The default is 10m.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write a duration from 0s to 24h, like "500ms", "10s" or "2m"
                    rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                      *$'') && duration(self.trim()) <= duration(''24h'')'
              type: object
            memory:
              description: 'When memory is taken back. Each threshold is a share of the memory that the kubelet allows, and
                counts the use of services and batch together. The thresholds must rise: `reclaimAt` <= `holdAt` <= `evictAt`
                <= `killAt`. One that you leave out keeps its default unless that would break the order, so `evictAt: 75%`
                also lowers the first two to 75%. Where policies combine, all four come from the highest-priority policy that
                sets any of them.'
              properties:
                batchSwap:
                  description: The most swap that each batch pod may use. It needs cgroup v2. By default it is left as it
                    is.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write an amount of memory, like "512Mi" or "4Gi"
                    rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$'')'
                enabled:
                  description: When false, no memory is taken back. That also turns off the memory limit on all batch, and
                    the protection of services' page cache. The default is true.
                  type: boolean
                evictAt:
                  description: The use at which batch pods are evicted, from 10% to 99%. The default is 90%.
                  maxLength: 16
                  type: string
                  x-kubernetes-validations:
                  - message: write a percentage from 10% to 99%, with its % sign
                    rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 9.99
                      && double(self.find('[0-9.]+')) <= 99.0
                gracePeriod:
                  description: The longest time from SIGTERM to SIGKILL, unless the pod's own `terminationGracePeriodSeconds`
                    is shorter, from 0s to 1h. The default is 10s.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write a duration from 0s to 1h, like "500ms", "10s" or "2m"
                    rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                      *$'') && duration(self.trim()) <= duration(''1h'')'
                holdAt:
                  description: The use at which batch may no longer grow, from 10% to 99%. The default is 85%.
                  maxLength: 16
                  type: string
                  x-kubernetes-validations:
                  - message: write a percentage from 10% to 99%, with its % sign
                    rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 9.99
                      && double(self.find('[0-9.]+')) <= 99.0
                killAt:
                  description: The use at which batch is killed with no grace period, from 10% to 99%. The default is 97%.
                  maxLength: 16
                  type: string
                  x-kubernetes-validations:
                  - message: write a percentage from 10% to 99%, with its % sign
                    rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 9.99
                      && double(self.find('[0-9.]+')) <= 99.0
                kubeletEvictionSoft:
                  description: The kubelet's evictionSoft for memory.available, if it has one, so that sublet acts first.
                    It is an amount, or a share up to 50%.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write an amount of memory, like "1Gi", or a percentage up to 50%
                    rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$'')
                      || (self.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') && double(self.find(''[0-9.]+'')) <=
                      50.0)'
                longestHold:
                  description: How long a hold may stop batch from growing, up to 10m. The default is 30s. With 0s there are
                    no holds. A job that runs into the hold is released sooner, after it has been stalled for a thirtieth
                    of this time, which is 1s by default.
                  maxLength: 32
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: write a duration from 0s to 10m, like "500ms", "10s" or "2m"
                    rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                      *$'') && duration(self.trim()) <= duration(''10m'')'
                qos:
                  description: Memory QoS protects requested memory from reclaim, and can throttle a container before its
                    limit. It needs cgroup v2. A value of 0% writes nothing, and a value that the kubelet's own MemoryQoS
                    has written stays. A cgroup is protected only as far as its parents are, so the NodeReport names any parent
                    of `kubepods` that you must give a `MemoryMin` yourself. On systemd hosts, protection that services do
                    not use passes to other pods, so the kernel reclaims sooner from the node's daemons unless their units
                    have a `MemoryLow`.
                  properties:
                    batch:
                      description: For batch, or Koordinator's BE. By default it sets nothing.
                      properties:
                        enabled:
                          description: Whether these pods get memory QoS at all.
                          type: boolean
                        high:
                          description: Where a container is throttled (`memory.high`), between its request and its limit.
                            50% is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted
                            for five minutes.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        low:
                          description: The share of the request that is reclaimed only when nothing else is left.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        min:
                          description: The share of the request that is never reclaimed.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        oomGroup:
                          description: What is killed along with an OOM victim. `class` means every pod in the Burstable or
                            BestEffort cgroup, and is skipped while a system, static or exempt pod is among them. The default
                            is unchanged.
                          enum:
                          - unchanged
                          - process
                          - container
                          - pod
                          - class
                          type: string
                        reclaimAt:
                          description: The share of its limit at which a container's page cache is reclaimed in the background,
                            every 5 s. It needs Linux 5.19.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        reclaimStep:
                          description: How far below `reclaimAt` the background reclaim goes, as a share of the container's
                            limit.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                      type: object
                    bestEffortHigh:
                      description: Throttles the whole BestEffort group at this share of allocatable memory. The default,
                        0%, does not.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    classBy:
                      description: Whether sublet's class or Koordinator's QoS class picks a pod's settings. The default is
                        class.
                      enum:
                      - class
                      - koordinator
                      type: string
                    enabled:
                      description: Turns memory QoS on for every class except `system`, unless that class sets its own `enabled`.
                        The default is false.
                      type: boolean
                    minCeiling:
                      description: Caps `memory.min` at this share of a container's limit. If the whole limit were protected,
                        writing a large file could get the pod killed. The default is 80%.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: write a percentage from 0% to 100%, with its % sign
                        rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) >
                          -0.01 && double(self.find('[0-9.]+')) <= 100.0
                    pinned:
                      description: 'For pods with Koordinator''s QoS classes LSE and LSR, under `classBy: koordinator`. It
                        has the same defaults as `services`, and nothing to do with NUMA pinning.'
                      properties:
                        enabled:
                          description: Whether these pods get memory QoS at all.
                          type: boolean
                        high:
                          description: Where a container is throttled (`memory.high`), between its request and its limit.
                            50% is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted
                            for five minutes.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        low:
                          description: The share of the request that is reclaimed only when nothing else is left.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        min:
                          description: The share of the request that is never reclaimed.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        oomGroup:
                          description: What is killed along with an OOM victim. `class` means every pod in the Burstable or
                            BestEffort cgroup, and is skipped while a system, static or exempt pod is among them. The default
                            is unchanged.
                          enum:
                          - unchanged
                          - process
                          - container
                          - pod
                          - class
                          type: string
                        reclaimAt:
                          description: The share of its limit at which a container's page cache is reclaimed in the background,
                            every 5 s. It needs Linux 5.19.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        reclaimStep:
                          description: How far below `reclaimAt` the background reclaim goes, as a share of the container's
                            limit.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                      type: object
                    services:
                      description: For services, or Koordinator's LS. By default min is 50% and low is 100%.
                      properties:
                        enabled:
                          description: Whether these pods get memory QoS at all.
                          type: boolean
                        high:
                          description: Where a container is throttled (`memory.high`), between its request and its limit.
                            50% is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted
                            for five minutes.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        low:
                          description: The share of the request that is reclaimed only when nothing else is left.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        min:
                          description: The share of the request that is never reclaimed.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        oomGroup:
                          description: What is killed along with an OOM victim. `class` means every pod in the Burstable or
                            BestEffort cgroup, and is skipped while a system, static or exempt pod is among them. The default
                            is unchanged.
                          enum:
                          - unchanged
                          - process
                          - container
                          - pod
                          - class
                          type: string
                        reclaimAt:
                          description: The share of its limit at which a container's page cache is reclaimed in the background,
                            every 5 s. It needs Linux 5.19.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        reclaimStep:
                          description: How far below `reclaimAt` the background reclaim goes, as a share of the container's
                            limit.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                      type: object
                    system:
                      description: For system pods. It is off unless it says otherwise.
                      properties:
                        enabled:
                          description: Whether these pods get memory QoS at all.
                          type: boolean
                        high:
                          description: Where a container is throttled (`memory.high`), between its request and its limit.
                            50% is halfway, and 0% turns throttling off. If the container stalls there, throttling is lifted
                            for five minutes.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        low:
                          description: The share of the request that is reclaimed only when nothing else is left.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        min:
                          description: The share of the request that is never reclaimed.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        oomGroup:
                          description: What is killed along with an OOM victim. `class` means every pod in the Burstable or
                            BestEffort cgroup, and is skipped while a system, static or exempt pod is among them. The default
                            is unchanged.
                          enum:
                          - unchanged
                          - process
                          - container
                          - pod
                          - class
                          type: string
                        reclaimAt:
                          description: The share of its limit at which a container's page cache is reclaimed in the background,
                            every 5 s. It needs Linux 5.19.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                        reclaimStep:
                          description: How far below `reclaimAt` the background reclaim goes, as a share of the container's
                            limit.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: write a percentage from 0% to 100%, with its % sign
                            rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                              > -0.01 && double(self.find('[0-9.]+')) <= 100.0
                      type: object
                  type: object
                reclaimAt:
                  description: The use, with all page cache, above which batch's cache can be dropped, from 10% to 99%. The
                    default is 80%.
                  maxLength: 16
                  type: string
                  x-kubernetes-validations:
                  - message: write a percentage from 10% to 99%, with its % sign
                    rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 9.99
                      && double(self.find('[0-9.]+')) <= 99.0
                workingSets:
                  description: Whether page cache that services keep using counts as their use. The default is true.
                  type: boolean
              type: object
              x-kubernetes-validations:
              - fieldPath: .holdAt
                message: this is below reclaimAt; raise this or lower that
                rule: '!has(self.reclaimAt) || !self.reclaimAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || !has(self.holdAt)
                  || !self.holdAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.reclaimAt.find(''[0-9.]+''))
                  <= double(self.holdAt.find(''[0-9.]+''))'
              - fieldPath: .evictAt
                message: this is below reclaimAt; raise this or lower that
                rule: '!has(self.reclaimAt) || !self.reclaimAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || !has(self.evictAt)
                  || !self.evictAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.reclaimAt.find(''[0-9.]+''))
                  <= double(self.evictAt.find(''[0-9.]+''))'
              - fieldPath: .evictAt
                message: this is below holdAt; raise this or lower that
                rule: '!has(self.holdAt) || !self.holdAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || !has(self.evictAt)
                  || !self.evictAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.holdAt.find(''[0-9.]+''))
                  <= double(self.evictAt.find(''[0-9.]+''))'
              - fieldPath: .killAt
                message: this is below reclaimAt; raise this or lower that
                rule: '!has(self.reclaimAt) || !self.reclaimAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || !has(self.killAt)
                  || !self.killAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.reclaimAt.find(''[0-9.]+''))
                  <= double(self.killAt.find(''[0-9.]+''))'
              - fieldPath: .killAt
                message: this is below holdAt; raise this or lower that
                rule: '!has(self.holdAt) || !self.holdAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || !has(self.killAt)
                  || !self.killAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.holdAt.find(''[0-9.]+''))
                  <= double(self.killAt.find(''[0-9.]+''))'
              - fieldPath: .killAt
                message: this is below evictAt; raise this or lower that
                rule: '!has(self.evictAt) || !self.evictAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || !has(self.killAt)
                  || !self.killAt.matches(''^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$'') || double(self.evictAt.find(''[0-9.]+''))
                  <= double(self.killAt.find(''[0-9.]+''))'
            namespaces:
              description: The namespaces whose pods the policy applies to. With it, the policy may set only the fields that
                are for pods.
              items:
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              minItems: 1
              type: array
              x-kubernetes-list-type: atomic
            nodeNames:
              description: The nodes that the policy applies to, by name. They must match nodeSelector too.
              items:
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              minItems: 1
              type: array
              x-kubernetes-list-type: atomic
            nodeSelector:
              description: The nodes that the policy applies to, by their labels. Left out or empty, every node.
              properties:
                matchExpressions:
                  description: Requirements that must all be met.
                  items:
                    properties:
                      key:
                        description: The label's name.
                        maxLength: 317
                        pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                        type: string
                      operator:
                        description: How the label is tested. NotIn also matches where the label is absent.
                        enum:
                        - In
                        - NotIn
                        - Exists
                        - DoesNotExist
                        type: string
                      values:
                        description: At least one for In and NotIn, and none for Exists and DoesNotExist.
                        items:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - key
                    - operator
                    type: object
                    x-kubernetes-validations:
                    - message: In and NotIn need values, and Exists and DoesNotExist take none
                      rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                  maxItems: 64
                  type: array
                  x-kubernetes-list-type: atomic
                matchLabels:
                  additionalProperties:
                    maxLength: 63
                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                    type: string
                  description: Labels that must all be present, with these values.
                  maxProperties: 64
                  type: object
                  x-kubernetes-validations:
                  - message: write each key as a label's name, like "team" or "example.com/team"
                    rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
              type: object
              x-kubernetes-map-type: atomic
            numa:
              description: Pins Guaranteed pods to NUMA nodes by the kubelet's rules. It needs the chart's kubeletDir. Pods
                are placed oldest first, and keep their nodes through restarts and changes of these settings. A pod is unpinned
                if it is resized past the room on its nodes. If the kubelet's own memory policy is Static, sublet follows
                its placements and makes none.
              properties:
                keepBatchOut:
                  description: Keep batch out of the memory that pinned pods request, whether sublet or the kubelet pins them.
                    That memory is not lent. New batch avoids NUMA nodes where pinned pods request over three quarters of
                    the memory, and batch that uses too much there is moved or evicted. The default is true.
                  type: boolean
                memoryPolicy:
                  description: '`Static` keeps a container''s memory on its NUMA nodes. `BestEffort` runs the container on
                    those NUMA nodes'' CPUs, so that its memory is local when there is room. The default is None.'
                  enum:
                  - None
                  - Static
                  - BestEffort
                  type: string
                preferClosest:
                  description: As the kubelet's prefer-closest-numa-nodes. The default is false.
                  type: boolean
                reservedMemory:
                  description: How the kubelet's reserved memory is split among the NUMA nodes. The totals must match. By
                    default it is split evenly among the NUMA nodes that have CPUs.
                  items:
                    properties:
                      limits:
                        description: What is reserved there.
                        properties:
                          memory:
                            description: The ordinary memory that is reserved there.
                            maxLength: 32
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: write an amount of memory, like "512Mi" or "4Gi"
                              rule: 'type(self) == int ? self >= 0 : self.matches(''^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$'')'
                        type: object
                        x-kubernetes-validations:
                        - message: it may not be zero; leave the node out
                          rule: '!has(self.memory) || string(self.memory).matches(''[1-9]'')'
                      numaNode:
                        description: The NUMA node's number.
                        maximum: 63
                        minimum: 0
                        type: integer
                    required:
                    - numaNode
                    - limits
                    type: object
                  maxItems: 64
                  type: array
                  x-kubernetes-list-map-keys:
                  - numaNode
                  x-kubernetes-list-type: map
                scope:
                  description: Whether NUMA nodes are chosen for each container, or for the whole pod. The default is container.
                  enum:
                  - container
                  - pod
                  type: string
                topologyPolicy:
                  description: As the kubelet's topologyManagerPolicy. The default is none.
                  enum:
                  - none
                  - best-effort
                  - restricted
                  - single-numa-node
                  type: string
              type: object
            podSelector:
              description: The pods that the policy applies to, by their labels. With it, the policy may set only the fields
                that are for pods.
              properties:
                matchExpressions:
                  description: Requirements that must all be met.
                  items:
                    properties:
                      key:
                        description: The label's name.
                        maxLength: 317
                        pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                        type: string
                      operator:
                        description: How the label is tested. NotIn also matches where the label is absent.
                        enum:
                        - In
                        - NotIn
                        - Exists
                        - DoesNotExist
                        type: string
                      values:
                        description: At least one for In and NotIn, and none for Exists and DoesNotExist.
                        items:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - key
                    - operator
                    type: object
                    x-kubernetes-validations:
                    - message: In and NotIn need values, and Exists and DoesNotExist take none
                      rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                  maxItems: 64
                  type: array
                  x-kubernetes-list-type: atomic
                matchLabels:
                  additionalProperties:
                    maxLength: 63
                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                    type: string
                  description: Labels that must all be present, with these values.
                  maxProperties: 64
                  type: object
                  x-kubernetes-validations:
                  - message: write each key as a label's name, like "team" or "example.com/team"
                    rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
              type: object
              x-kubernetes-map-type: atomic
            priority:
              description: Where two policies set the same field, the higher wins. The default is 0.
              format: int32
              maximum: 2147483647
              minimum: -2147483648
              type: integer
            processes:
              description: Batch may have half of the processes and threads that the kernel allows, and each batch pod an
                eighth. On Kubernetes, the first limit applies to all BestEffort pods together.
              properties:
                enabled:
                  description: Whether batch has these limits. The default is true.
                  type: boolean
              type: object
            rollout:
              description: Tries each change of this policy's settings on a growing share of the cluster, and rolls it back
                if that share does worse than the rest. A change to the selectors, `priority`, `exempt` or `drain` still acts
                at once. It needs the controller. You can add it to an existing policy once `kubectl get qospolicies` shows
                a phase for that policy.
              properties:
                by:
                  description: Whether a step's percent is of pods or of nodes. The default is pods, but only changes to CPU
                    burst and memory QoS can go by pods. Any other change goes by nodes, and so does a new policy, unless
                    another policy already covers every node.
                  enum:
                  - pods
                  - nodes
                  type: string
                ignore:
                  description: Signals that are shown but not judged. Ignoring `plainHarm` also stops nodes from rolling back
                    by themselves.
                  items:
                    enum:
                    - throttling
                    - cpuStall
                    - memoryStall
                    - latency
                    - oomKills
                    - restarts
                    - evictions
                    - plainHarm
                    - silence
                    type: string
                  type: array
                  x-kubernetes-list-type: atomic
                steps:
                  description: From 1 to 10 steps, each with a higher percent. After the last, the change is in force everywhere.
                  items:
                    properties:
                      hold:
                        description: The least time that this step lasts, from 0s to 168h.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: write a duration from 0s to 168h, like "500ms", "10s" or "2m"
                          rule: 'type(self) == int ? self == 0 : self.matches(''^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+)
                            *$'') && duration(self.trim()) <= duration(''168h'')'
                      percent:
                        description: The share of the pods or nodes that have the change, including those of the step before.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: write a percentage from 0.01% to 100%, with its % sign
                          rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+'))
                            > 0.00 && double(self.find('[0-9.]+')) <= 100.0
                    required:
                    - percent
                    - hold
                    type: object
                  maxItems: 10
                  minItems: 1
                  type: array
                  x-kubernetes-list-type: atomic
                  x-kubernetes-validations:
                  - message: each step's percent must be above the one before
                    rule: self.exists(step, !step.percent.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$')) || [1, 2,
                      3, 4, 5, 6, 7, 8, 9].all(at, at >= size(self) || double(self[at].percent.find('[0-9.]+')) - double(self[at
                      - 1].percent.find('[0-9.]+')) > 0.00999999)
                tolerance:
                  description: How much worse the canary may do than the rest. At 25%, if the rest waits twice as much as
                    before, the canary may wait 2.5 times as much. The default is 25%.
                  maxLength: 16
                  type: string
                  x-kubernetes-validations:
                  - message: write a percentage from 1% to 1000%, with its % sign
                    rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > 0.99
                      && double(self.find('[0-9.]+')) <= 1000.0
              required:
              - steps
              type: object
            system:
              description: Settings of the whole kernel. Each is put back when it leaves the policy. Raising minFree or watermarkScaleFactor
                lowers the memory that is available, and so what is lendable.
              properties:
                memcgReaper:
                  description: The background reaper of dead memory cgroups, where the kernel has one. The default is unchanged.
                  enum:
                  - unchanged
                  - enabled
                  - disabled
                  type: string
                minFree:
                  description: Sets `vm.min_free_kbytes`, as a share of memory. A node ignores a share above 10%, or one that
                    comes to under 10Mi or over 10Gi. The default, 0%, leaves it unchanged.
                  maxLength: 16
                  type: string
                  x-kubernetes-validations:
                  - message: write a percentage from 0% to 100%, with its % sign
                    rule: self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$') && double(self.find('[0-9.]+')) > -0.01
                      && double(self.find('[0-9.]+')) <= 100.0
                watermarkScaleFactor:
                  description: Sets `vm.watermark_scale_factor`. A node ignores a value outside 10 to 400. The default, 0,
                    leaves it unchanged.
                  maximum: 10000
                  minimum: 0
                  type: integer
              type: object
          type: object
          x-kubernetes-validations:
          - fieldPath: .admission
            message: a new pod has no node yet; remove nodeSelector and nodeNames
            reason: FieldValueForbidden
            rule: '!has(self.admission) || !(has(self.nodeSelector) || has(self.nodeNames))'
          - fieldPath: .admission.cap
            message: this is for each of some namespaces; add namespaces
            reason: FieldValueForbidden
            rule: has(self.namespaces) || !self.?admission.cap.hasValue()
          - fieldPath: .admission.weight
            message: this is for each of some namespaces; add namespaces
            reason: FieldValueForbidden
            rule: has(self.namespaces) || !self.?admission.weight.hasValue()
          - fieldPath: .annotations
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?annotations.hasValue()'
          - fieldPath: .canaries
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?canaries.hasValue()'
          - fieldPath: .classes
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?classes.hasValue()'
          - fieldPath: .cpu.burst
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?cpu.burst.hasValue()'
          - fieldPath: .cpu.cap
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?cpu.cap.hasValue()'
          - fieldPath: .cpu.suppress
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?cpu.suppress.hasValue()'
          - fieldPath: .drain
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?drain.hasValue()'
          - fieldPath: .eviction.batchMemoryUsage
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.batchMemoryUsage.hasValue()'
          - fieldPath: .eviction.conditionHold
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.conditionHold.hasValue()'
          - fieldPath: .eviction.cpuStarvation
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.cpuStarvation.hasValue()'
          - fieldPath: .eviction.cpuUsage
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.cpuUsage.hasValue()'
          - fieldPath: .eviction.memoryLimit
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.memoryLimit.hasValue()'
          - fieldPath: .eviction.memoryPressure
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.memoryPressure.hasValue()'
          - fieldPath: .eviction.memoryStall
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.memoryStall.hasValue()'
          - fieldPath: .eviction.memoryUsage
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.memoryUsage.hasValue()'
          - fieldPath: .eviction.memoryWatermark
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.memoryWatermark.hasValue()'
          - fieldPath: .eviction.numaLentMemory
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.numaLentMemory.hasValue()'
          - fieldPath: .eviction.numaMemoryPressure
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.numaMemoryPressure.hasValue()'
          - fieldPath: .eviction.numaUnplaced
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.numaUnplaced.hasValue()'
          - fieldPath: .eviction.ownerInterval
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.ownerInterval.hasValue()'
          - fieldPath: .eviction.perMinute
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.perMinute.hasValue()'
          - fieldPath: .eviction.podAnnotations
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.podAnnotations.hasValue()'
          - fieldPath: .eviction.reclaimedResources
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.reclaimedResources.hasValue()'
          - fieldPath: .eviction.rssOveruse
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?eviction.rssOveruse.hasValue()'
          - fieldPath: .io
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?io.hasValue()'
          - fieldPath: .lending.average
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.average.hasValue()'
          - fieldPath: .lending.batchBy
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.batchBy.hasValue()'
          - fieldPath: .lending.cpuCeiling
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuCeiling.hasValue()'
          - fieldPath: .lending.cpuEvictionFloor
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuEvictionFloor.hasValue()'
          - fieldPath: .lending.cpuFixedAmount
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuFixedAmount.hasValue()'
          - fieldPath: .lending.cpuFormula
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuFormula.hasValue()'
          - fieldPath: .lending.cpuMargin
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuMargin.hasValue()'
          - fieldPath: .lending.cpuReserve
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.cpuReserve.hasValue()'
          - fieldPath: .lending.enabled
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.enabled.hasValue()'
          - fieldPath: .lending.memoryCeiling
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryCeiling.hasValue()'
          - fieldPath: .lending.memoryEvictionFloor
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryEvictionFloor.hasValue()'
          - fieldPath: .lending.memoryFixedAmount
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryFixedAmount.hasValue()'
          - fieldPath: .lending.memoryFormula
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryFormula.hasValue()'
          - fieldPath: .lending.memoryMargin
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryMargin.hasValue()'
          - fieldPath: .lending.memoryReserve
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.memoryReserve.hasValue()'
          - fieldPath: .lending.resourceNames
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.resourceNames.hasValue()'
          - fieldPath: .lending.warmUp
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?lending.warmUp.hasValue()'
          - fieldPath: .memory.batchSwap
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.batchSwap.hasValue()'
          - fieldPath: .memory.enabled
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.enabled.hasValue()'
          - fieldPath: .memory.evictAt
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.evictAt.hasValue()'
          - fieldPath: .memory.holdAt
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.holdAt.hasValue()'
          - fieldPath: .memory.killAt
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.killAt.hasValue()'
          - fieldPath: .memory.kubeletEvictionSoft
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.kubeletEvictionSoft.hasValue()'
          - fieldPath: .memory.longestHold
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.longestHold.hasValue()'
          - fieldPath: .memory.qos
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.qos.hasValue()'
          - fieldPath: .memory.reclaimAt
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.reclaimAt.hasValue()'
          - fieldPath: .memory.workingSets
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?memory.workingSets.hasValue()'
          - fieldPath: .numa
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?numa.hasValue()'
          - fieldPath: .processes
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?processes.hasValue()'
          - fieldPath: .rollout
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?rollout.hasValue()'
          - fieldPath: .system
            message: this is set for a whole node; move it to a policy without podSelector and namespaces
            reason: FieldValueForbidden
            rule: '!(has(self.podSelector) || has(self.namespaces)) || !self.?system.hasValue()'
          - fieldPath: .admission
            message: this is for some pods; add a podSelector or namespaces
            reason: FieldValueForbidden
            rule: has(self.podSelector) || has(self.namespaces) || !self.?admission.hasValue()
          - fieldPath: .eviction.protected
            message: this is for some pods; add a podSelector or namespaces
            reason: FieldValueForbidden
            rule: has(self.podSelector) || has(self.namespaces) || !self.?eviction.protected.hasValue()
          - fieldPath: .latency
            message: this is for some pods; add a podSelector or namespaces
            reason: FieldValueForbidden
            rule: has(self.podSelector) || has(self.namespaces) || !self.?latency.hasValue()
          - fieldPath: .lending.keepRequests
            message: this is for some pods; add a podSelector or namespaces
            reason: FieldValueForbidden
            rule: has(self.podSelector) || has(self.namespaces) || !self.?lending.keepRequests.hasValue()
        status:
          description: Which revision is in force, and how a rollout stands. The controller and `sublet rollout` write it.
          properties:
            canary:
              description: The revision on trial.
              properties:
                basisPoints:
                  description: The share that is drawn. 10000 is all.
                  type: integer
                by:
                  description: What is drawn.
                  enum:
                  - pods
                  - nodes
                  type: string
                holdMilliseconds:
                  description: How long the step lasts.
                  format: int64
                  type: integer
                id:
                  description: It decides who is drawn and names the trial in NodeReports.
                  type: string
                revision:
                  description: Its number.
                  type: integer
                settings:
                  description: The spec that it had, without the fields that act at once.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                step:
                  description: The step. The first is 1.
                  type: integer
                steps:
                  description: The number of steps.
                  type: integer
              type: object
            conditions:
              description: Progressing, RolledOut and RolledBack, for `kubectl wait`.
              items:
                properties:
                  lastTransitionTime:
                    description: When the status last changed.
                    format: date-time
                    type: string
                  observedGeneration:
                    description: The generation of the spec.
                    format: int64
                    type: integer
                  reason:
                    description: The phase.
                    type: string
                  status:
                    description: True or False.
                    type: string
                  type:
                    description: The condition.
                    type: string
                required:
                - type
                - status
                type: object
              type: array
              x-kubernetes-list-map-keys:
              - type
              x-kubernetes-list-type: map
            evidence:
              description: The latest comparison of the canary with the control group.
              items:
                properties:
                  canary:
                    description: Its mean share of time lost or the members that were hit.
                    type: string
                  control:
                    description: The same of the control group.
                    type: string
                  ratio:
                    description: How many times more the canary's loss has grown. Its likely range follows.
                    type: string
                  signal:
                    description: What was compared.
                    type: string
                  verdict:
                    description: The canary's.
                    enum:
                    - NoWorse
                    - Unclear
                    - Worse
                    - Unmeasured
                    - Ignored
                    type: string
                type: object
              type: array
              x-kubernetes-list-type: atomic
            history:
              description: The last ten revisions that ended, the oldest first.
              items:
                properties:
                  outcome:
                    description: RolledOut, RolledBack, Aborted or Superseded.
                    type: string
                  reason:
                    description: Why.
                    type: string
                  revision:
                    description: Its number.
                    type: integer
                  time:
                    description: When it ended.
                    format: date-time
                    type: string
                type: object
              type: array
              x-kubernetes-list-type: atomic
            message:
              description: What is awaited or was decided.
              type: string
            observedGeneration:
              description: The generation of the spec that this is about.
              format: int64
              type: integer
            phase:
              description: Waiting is a step that has been held for long enough, with too little evidence.
              enum:
              - Complete
              - Progressing
              - Waiting
              - Paused
              - RolledBack
              - Aborted
              type: string
            rejected:
              description: A digest of the settings that are not tried again without a retry.
              type: string
            stable:
              description: The revision of all that are not in the canary.
              properties:
                revision:
                  description: Its number.
                  type: integer
                settings:
                  description: The spec that it had, without the fields that act at once.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
              type: object
            step:
              description: The step and the number of steps, like 1/3.
              type: string
            version:
              description: The version of this format.
              type: integer
          type: object
      type: object
      x-kubernetes-validations:
      - fieldPath: .spec.rollout
        message: no controller has recorded this policy's settings, so steps would take it out of force; start the controller
          first
        rule: '!self.?spec.rollout.hasValue() || oldSelf.?spec.rollout.hasValue() || has(oldSelf.status)'
  served: true
  storage: true
  subresources:
    status: {}
