# For people who use `kubectl sublet`. The chart binds these to nobody.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sublet-viewer
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list]}
  - {apiGroups: [sublet.io], resources: [qospolicies, nodereports], verbs: [get, list, watch]}
  - {apiGroups: [metrics.k8s.io], resources: [nodes, pods], verbs: [get]}
  {{- if .Values.read.koordinator }}
  - {apiGroups: [slo.koordinator.sh], resources: [nodeslos], verbs: [list]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [slo-controller-config], verbs: [list]}
  {{- end }}
  {{- if .Values.read.katalyst }}
  - {apiGroups: [config.katalyst.kubewharf.io], resources: [adminqosconfigurations], verbs: [list]}
  - {apiGroups: [node.katalyst.kubewharf.io], resources: [customnoderesources], verbs: [list]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sublet-viewer
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [pods/proxy], verbs: [get]}
