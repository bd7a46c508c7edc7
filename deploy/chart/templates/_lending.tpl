{{/* The fields of a QoSPolicy's spec.lending. They follow src/formats/lending_reader.cpp. */}}
{{- define "sublet.lending" -}}
enabled:
  description: When false, nothing is offered and what is lendable is not worked out. The default is true.
  type: boolean
keepRequests:
  description: For some pods. What they request is never lent, however little of it they use. The default is false.
  type: boolean
{{- range $resource, $margin := dict "cpu" 10 "memory" 20 }}
{{ $resource }}Margin:
  description: The share of the node's {{ $resource }} that is never lent, from 0% to 100%. The default is {{ $margin }}%.
  {{- include "sublet.percent" (list 0 100) | nindent 2 }}
{{ $resource }}Formula:
  description: >-
    What is set aside for all that is not batch: its forecast peak, its use, its requests, or for each pod the greater
    of those two. The default is forecast.
  type: string
  enum: [forecast, usage, request, maxUsageRequest]
{{ $resource }}Reserve:
  description: An amount that is never lent, besides the margin. The default is 0.
  {{- include (print "sublet." $resource) 0 | nindent 2 }}
{{ $resource }}Ceiling:
  description: The most that is lent, as a share of the node's {{ $resource }}. The default is 100%.
  {{- include "sublet.percent" (list 0 100) | nindent 2 }}
{{ $resource }}EvictionFloor:
  description: Eviction takes at least this much to be lendable. It is not offered. The default is 0.
  {{- include (print "sublet." $resource) 0 | nindent 2 }}
{{- end }}
average:
  description: Use is the mean over this long, from 0s to 1h, under the formulas that make no forecast. The default is 0s.
  {{- include "sublet.duration" "1h" | nindent 2 }}
warmUp:
  description: The forecast counts a new service at its request for this long, from 0s to 24h. The default is 10m.
  {{- include "sublet.duration" "24h" | nindent 2 }}
batchBy:
  description: >-
    Whose use may be lent: that of batch pods, or of pods in Koordinator's batch and free priority bands. The default is
    class.
  type: string
  enum: [class, priorityBand]
resourceNames:
  description: >-
    What the Node offers: batch, the default, for kubernetes.io/batch-cpu and batch-memory, and reclaimed for
    Katalyst's reclaimed_millicpu and reclaimed_memory.
  type: array
  minItems: 1
  x-kubernetes-list-type: atomic
  items:
    type: string
    enum: [batch, reclaimed]
{{- end }}
