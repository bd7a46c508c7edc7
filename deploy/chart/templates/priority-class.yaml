{{- if .Values.controller.enabled }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
{{ include "sublet.metadata" (list . "sublet-batch") }}
description: For the pods that sublet onboards, so that the kubelet evicts them before any service.
# Not under -10, or the Cluster Autoscaler would count these pods as expendable.
value: -5{{/* src/strategies/eviction/victims.cpp knows this number. */}}
preemptionPolicy: Never
{{- end }}
