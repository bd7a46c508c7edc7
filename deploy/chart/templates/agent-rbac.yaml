apiVersion: v1
kind: ServiceAccount
metadata:
  name: sublet-agent
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sublet-agent
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
# RBAC cannot say "its own node". The admission policy does.
rules:
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  - {apiGroups: [sublet.io], resources: [qospolicies], verbs: [list, watch]}
  - {apiGroups: [sublet.io], resources: [nodereports], verbs: [create, patch]}
  {{- if .Values.read.koordinator }}
  - {apiGroups: [slo.koordinator.sh], resources: [nodeslos], verbs: [list, watch]}
  {{- end }}
  {{- if .Values.read.katalyst }}
  - {apiGroups: [config.katalyst.kubewharf.io], resources: [adminqosconfigurations], verbs: [list, watch]}
  - {apiGroups: [node.katalyst.kubewharf.io], resources: [customnoderesources], verbs: [list, watch]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sublet-agent
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sublet-agent}
subjects:
  - {kind: ServiceAccount, name: sublet-agent, namespace: {{ .Release.Namespace | quote }}}
{{- if .Values.read.koordinator }}
{{- $namespace := .Values.read.koordinatorNamespace | default "koordinator-system" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sublet-agent
  namespace: {{ quote $namespace }}
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [slo-controller-config], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sublet-agent
  namespace: {{ quote $namespace }}
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sublet-agent}
subjects:
  - {kind: ServiceAccount, name: sublet-agent, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
