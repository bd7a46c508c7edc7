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
