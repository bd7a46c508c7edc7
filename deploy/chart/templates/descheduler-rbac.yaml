{{- define "sublet.deschedulerSubjects" -}}
subjects:
  - {kind: ServiceAccount, name: sublet-descheduler, namespace: {{ .Release.Namespace | quote }}}
{{- end }}

{{- if .Values.descheduler.enabled }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "sublet.deschedulerMetadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sublet-descheduler
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes, pods, namespaces, persistentvolumeclaims], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  - {apiGroups: [sublet.io], resources: [nodereports], verbs: [list, watch]}
  - {apiGroups: [metrics.k8s.io], resources: [nodes, pods], verbs: [list]}
  {{- if not (or .Values.descheduler.dryRun .Values.dryRun) }}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sublet-descheduler
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sublet-descheduler}
{{ include "sublet.deschedulerSubjects" . }}
{{- if eq .Values.descheduler.kind "Deployment" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "sublet.deschedulerMetadata" . | nindent 2 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [sublet-descheduler], verbs: [create, get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "sublet.deschedulerMetadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sublet-descheduler}
{{ include "sublet.deschedulerSubjects" . }}
{{- end }}
{{- range (include "sublet.deschedulerPolicy" . | fromYaml).metricsProviders }}
{{- with ((.prometheus).authToken).secretReference }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sublet-descheduler-token
  namespace: {{ quote .namespace }}
  labels:
    {{- include "sublet.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ quote .name }}], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sublet-descheduler-token
  namespace: {{ quote .namespace }}
  labels:
    {{- include "sublet.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sublet-descheduler-token}
{{ include "sublet.deschedulerSubjects" $ }}
{{- end }}
{{- end }}
{{- end }}
