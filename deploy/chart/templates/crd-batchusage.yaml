{{- /* The properties of a set of figures. */}}
{{- define "sublet.usageFigures" -}}
usedCoreSeconds: {description: "CPU time, from the cgroups' counters.", type: number}
requestedCoreSeconds: {description: "Batch CPU that running pods requested, summed over time.", type: number}
usedGibSeconds: {description: "Memory without page cache, summed over time.", type: number}
requestedGibSeconds: {description: "Batch memory that running pods requested, summed over time.", type: number}
lostCoreSeconds: {description: The CPU time of the pods that were evicted., type: number}
evictions: {description: The number of pods that agents evicted or killed., type: number}
{{- end }}

{{- define "sublet.historyFigures" -}}
{{ include "sublet.usageFigures" . }}
waitedSeconds: {description: The time that pods spent without a node., type: number}
overflows: {description: The number of pods that were sent to ordinary resources., type: number}
peakCores: {description: The most batch CPU that was requested at one time., type: number}
peakGib: {description: The most batch memory that was requested at one time., type: number}
{{- end -}}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: batchusages.sublet.io
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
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
                    {{- range $name, $meaning := dict
                      "requestedCpuMilli" "The batch CPU that its unfinished pods request."
                      "requestedMemoryBytes" "The batch memory that they request."
                      "capCpuMilli" "The most batch CPU that they may request, if that is limited."
                      "capMemoryBytes" "The most batch memory that they may request, if that is limited."
                      "waitingPods" "The number of them that have no node."
                      "weight" "Its share, relative to other namespaces." }}
                    {{ $name }}: {description: {{ quote $meaning }}, type: integer, format: int64}
                    {{- end }}
                total:
                  description: The figures since this object was first written.
                  type: object
                  properties:
                    {{- include "sublet.historyFigures" . | nindent 20 }}
                reported:
                  description: The sum of the NodeReports' totals at that time. A new leader adds what has come since.
                  type: object
                  properties:
                    {{- include "sublet.usageFigures" . | nindent 20 }}
                periods:
                  description: The figures of each hour of today and the two days before, and of each earlier day.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    properties:
                      start: {description: When the hour or the day began., type: string, format: date-time}
                      {{- include "sublet.historyFigures" . | nindent 22 }}
