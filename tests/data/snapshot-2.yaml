apiVersion: v1
kind: List
snapshot:
  version: 2
  time: "2027-01-02T13:29:52.168Z"
  sublet: "0.1.0"
  checksum: 2306670587
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-781347
      uid: "9e0d0d42-04f7-4fb8-b0ab-1824b101a051"
      labels:
        kubernetes.io/hostname: node-781347
        kubernetes.io/os: linux
      annotations:
        sublet.io/lending: "{\"version\":1,\"before\":{\"cpuMilli\":null,\"memoryBytes\":null}}"
    status:
      capacity:
        cpu: "4"
        ephemeral-storage: 100Gi
        kubernetes.io/batch-cpu: "1800"
        kubernetes.io/batch-memory: 800Mi
        memory: 8Gi
        pods: "5k"
      allocatable:
        cpu: "4"
        ephemeral-storage: 100Gi
        kubernetes.io/batch-cpu: "1800"
        kubernetes.io/batch-memory: 800Mi
        memory: 8Gi
        pods: "5k"
      conditions:
        - type: Ready
  - apiVersion: v1
    kind: Pod
    metadata:
      name: job
      namespace: default
      uid: "3a4fccde-5117-4629-b722-4153d25702b9"
      creationTimestamp: "2027-01-02T13:29:51Z"
    spec:
      containers:
        - name: main
          resources:
            limits:
              kubernetes.io/batch-memory: 50Mi
            requests:
              kubernetes.io/batch-memory: 50Mi
      terminationGracePeriodSeconds: 30
      nodeName: node-781347
      priority: 0
    status:
      phase: Running
      containerStatuses:
        - name: main
          state:
            running:
              startedAt: null
          lastState: {}
          restartCount: 0
          containerID: "containerd://bc0f88e8cbfff5b2635e65f572f55e37bd5245a2671cfd7f60af13494ed1b896"
          resources:
            limits:
              kubernetes.io/batch-memory: 50Mi
            requests:
              kubernetes.io/batch-memory: 50Mi
      qosClass: BestEffort
  - apiVersion: v1
    kind: Pod
    metadata:
      name: node-781347-agent-0
      namespace: sublet-system
      uid: d9cbcff9-d1ac-4eba-a75d-4d8d417148bf
      creationTimestamp: "2027-01-02T13:29:51Z"
    spec:
      containers:
        - name: a
          resources: {}
      terminationGracePeriodSeconds: 30
      nodeName: node-781347
      priority: 0
    status:
      phase: Pending
      podIP: "192.0.2.1"
      qosClass: BestEffort
  - apiVersion: sublet.io/v1alpha1
    kind: QoSPolicy
    metadata:
      name: default
      uid: dec6dc7a-cb44-47b3-9dbd-e141599ddd80
    spec: {}
  - apiVersion: metrics.k8s.io/v1beta1
    kind: NodeMetrics
    metadata:
      name: node-781347
    usage:
      cpu: 0m
      memory: "851623936"
  - apiVersion: metrics.k8s.io/v1beta1
    kind: PodMetrics
    metadata:
      name: job
      namespace: default
    containers:
      - name: all
        usage:
          memory: "29573120"
round:
  cgroupVersion: 1
  plan:
    reclaimable:
      cpuMilli: 1800
      memoryBytes: 838860800
    writes:
      - target: qos/besteffort
        file: memory.limit_in_bytes
        value: "1017118720"
        reason: "batch, with its page cache, may have only what services leave"
      - target: qos/besteffort
        file: pids.max
        value: "16384"
        reason: "batch may have half of the node's 32768 processes and threads"
      - target: pod/default/job
        file: cpu.idle
        value: "1"
        reason: "batch runs at idle CPU priority"
      - target: pod/default/job
        file: memory.limit_in_bytes
        value: "52428800"
        reason: "its limit is 50Mi"
      - target: pod/default/job
        file: pids.max
        value: "4096"
        reason: "a batch pod may have an eighth of the node's 32768 processes and threads"
      - target: container/default/job/main
        file: memory.limit_in_bytes
        value: "52428800"
        reason: "its limit is 50Mi"
    skips:
      - target: node
        file: cpu.cfs_quota_us
        reason: "no service's CPU wait is known, so batch is not capped"
    evictions: []
    dryRunEvictions: []
    pressures: []
  input:
    measured:
      now: 39969320269710
      cpuSampledAt: 39968977263625
      node:
        name: node-781347
        cpuCapacity: 2000
        cpuUsed: 0
        interrupts: 0
        forks: 0
        mostTasks: 32768
        memory:
          - capacity: 25273536512
            used: 880275456
            cache: 1392615424
            growthPerSecond: 245474547
            free: 23000645632
            hotCache: 829317120
          - scope: 3
            capacity: 1048576000
            used: 31674368
            cache: 131072
            growthPerSecond: 113731580
        bestEffortUse: 31674368
        bestEffortLimit: 1017118720
        kernel:
          memoryHigh: false
          freeQuotas: false
          freeCpusets: false
          nestedIo: false
          memoryReclaim: false
        kubelet:
          offered:
            byNameSet:
              - cpu: 1800
                memory: 838860800
              - {}
        memoryWatermark: 25273536
        disks:
          - device:
              majorNumber: 7
            names: ["/dev/loop0", "7:0"]
            scheduler: none
          - device:
              majorNumber: 7
              minorNumber: 1
            names: ["/dev/loop1", "7:1"]
            scheduler: none
            isCounted: false
          - device:
              majorNumber: 7
              minorNumber: 2
            names: ["/dev/loop2", "7:2"]
            scheduler: none
            isCounted: false
          - device:
              majorNumber: 7
              minorNumber: 3
            names: ["/dev/loop3", "7:3"]
            scheduler: none
            isCounted: false
          - device:
              majorNumber: 7
              minorNumber: 4
            names: ["/dev/loop4", "7:4"]
            scheduler: none
            isCounted: false
          - device:
              majorNumber: 7
              minorNumber: 5
            names: ["/dev/loop5", "7:5"]
            scheduler: none
            isCounted: false
          - device:
              majorNumber: 7
              minorNumber: 6
            names: ["/dev/loop6", "7:6"]
            scheduler: none
            isCounted: false
          - device:
              majorNumber: 7
              minorNumber: 7
            names: ["/dev/loop7", "7:7"]
            scheduler: none
            isCounted: false
          - device:
              majorNumber: 254
            names: ["/dev/vda", "254:0"]
            isPhysical: true
            scheduler: mq-deadline
      pods:
        - name:
            space: default
            name: job
          uid: "3a4fccde-5117-4629-b722-4153d25702b9"
          podClass: 1
          lent:
            requests:
              memory: 52428800
            limits:
              memory: 52428800
          containers:
            - name: main
              lent:
                requests:
                  memory: 52428800
                limits:
                  memory: 52428800
          gracePeriod: 30000000000
          memoryScope: 3
          usage:
            cpuTime: 14787954
            memory: 31674368
            cache: 131072
            hotCache: 69632
          qosClass: 2
          allRequestMemory: false
        - name:
            space: sublet-system
            name: node-781347-agent-0
          uid: d9cbcff9-d1ac-4eba-a75d-4d8d417148bf
          containers:
            - name: a
              isPending: true
          gracePeriod: 30000000000
          memoryScope: 3
          qosClass: 2
          allRequestMemory: false
          isPending: true
    policy:
      name: default
      specs:
        - {}
      origins: []
      podTrials: []
    state:
      guard:
        name: default
        specs:
          - {}
        origins: []
        podTrials: []
      lending:
        seenAt: 39969227742669
        services:
          - uid: d9cbcff9-d1ac-4eba-a75d-4d8d417148bf
            scope: 3
        cpu:
          seenAt: 39969227742669
          minuteSoFar: 179294351
        memory:
          - seenAt: 39969227742669
            level: "826260524.0141208"
            minuteMean: "823426551.4367115"
            minuteSoFar: 179294351
            highestSystem: "826265600"
          - {}
          - {}
          - seenAt: 39969227742669
            minuteSoFar: 179294351
      workingSets:
        sampledAt: 39968977263625
      own:
        cpu.suppress: {}
        cpu.cap:
          other:
            sampledAt: 39968977263625
            baselines:
              - - [5, ""]
                - quiet:
                    samples: 1
                  overall:
                    samples: 1
        memory.bounds:
          - - target:
                kind: 3
              knob: memory-limit
            - 1017118720
        memory.cacheReclaim:
          - - 0
            - othersLowMark: 822050816
          - - 3
            - {}
        memory.hold:
          - - 0
            - {}
          - - 3
            - {}
        io.cap:
          sampledAt: 39968977263625
          baselines:
            - - [3, ""]
              - quiet:
                  samples: 1
                overall:
                  samples: 1
        cpu.burst: []
        memory.qos:
          sampledAt: 39968977263625
        memory.cacheProtection:
          batchSeenAt: 39969227742669
        eviction:
          seenAt: 39969227742669
          trends:
            - - 0
              - ofBatch:
                  - - "3a4fccde-5117-4629-b722-4153d25702b9"
                    - firstSeen: 39969135396496
                      seenAt: 39969227742669
                      amount: 29573120
                      floor: 10698835
                      older: 10698752
                      newer: 10698752
                ofOthers:
                  firstSeen: 39969048448318
                  seenAt: 39969227742669
                  amount: 822050816
                  floor: 822050816
                  older: 822501376
                  newer: 822501376
            - - 3
              - ofBatch:
                  - - "3a4fccde-5117-4629-b722-4153d25702b9"
                    - firstSeen: 39969135396496
                      seenAt: 39969227742669
                      amount: 29573120
                      floor: 10698835
                      older: 10698752
                      newer: 10698752
                ofOthers:
                  firstSeen: 39969048448318
                  seenAt: 39969227742669
        offer:
          cpu:
            offer: 1800
            basis: {}
          memory:
            offer: 838860800
            basis: {}
      hadPolicy: true
