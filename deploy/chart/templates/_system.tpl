{{/* A QoSPolicy's spec.system, spec.io and spec.processes. */}}
{{- define "sublet.system" -}}
system:
  description: Settings of the whole kernel. Each is put back when it leaves the policy.
  type: object
  properties:
    minFree:
      description: >-
        vm.min_free_kbytes, as a share of memory. A node skips more than 10%, and a result outside 10Mi to 10Gi. The
        default, 0%, leaves it unchanged.
      {{- include "sublet.percent" (list 0 100) | nindent 6 }}
    watermarkScaleFactor:
      description: vm.watermark_scale_factor. A node skips one outside 10 to 400. The default, 0, leaves it unchanged.
      type: integer
      minimum: 0
      maximum: 10000
    memcgReaper:
      description: The background reaper of dead memory cgroups, where the kernel has one. The default is unchanged.
      type: string
      enum: [unchanged, enabled, disabled]
processes:
  description: The bound on the number of batch's processes and threads.
  type: object
  properties:
    enabled:
      description: Whether batch has one. The default is true.
      type: boolean
io:
  description: Block I/O.
  type: object
  properties:
    cap:
      description: A limit on batch's rate on each disk, while services suffer because of it.
      type: object
      properties:
        enabled:
          description: Whether batch is ever limited so. The default is true.
          type: boolean
        minimum:
          description: The share of its rate that batch always keeps, from 1% to 75%. The default is 33%.
          {{- include "sublet.percent" (list 1 75) | nindent 10 }}
    batch:
      description: What the BestEffort group, and each batch pod outside it, may do on each disk.
      type: array
      maxItems: 32
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [device]
      items:
        type: object
        required: [device]
        properties:
          device:
            description: A disk or one of its partitions, like /dev/sda or 8:0, or * for every physical disk.
            type: string
            maxLength: 64
            x-kubernetes-validations:
              - rule: self.matches('^([*]|/dev/[-A-Za-z0-9]+|[1-9][0-9]{0,2}:(0|[1-9][0-9]{0,5}))$')
                message: write it like "/dev/sda" or "8:0", or "*" for every disk
          weight:
            description: Against the usual 100. It needs BFQ or io.cost.qos on that disk.
            type: integer
            minimum: 1
            maximum: 1000
          {{- range list "read" "write" }}
          {{ . }}Bytes:
            description: The most that it may {{ . }} in a second.
            {{- include "sublet.memory" . | nindent 12 }}
          {{ . }}Operations:
            description: The most {{ . }}s in a second.
            type: integer
            minimum: 2
            maximum: 1000000000
          {{- end }}
{{- end }}
