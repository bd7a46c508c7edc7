# For people who use `kubectl sublet`. The chart binds these to nobody.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "sublet.metadata" (list . "sublet-viewer") }}
rules:
  - {apiGroups: [""], resources: [nodes, pods, events], verbs: [list]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list]}
  - {apiGroups: [sublet.io], resources: [qospolicies, nodereports, batchusages], verbs: [get, list, watch]}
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
{{ include "sublet.metadata" (list . "sublet-viewer" .Release.Namespace) }}
rules:
  - {apiGroups: [""], resources: [pods/proxy], verbs: [get]}
---
# Whoever can view a namespace can read its usage.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "sublet.metadata" (list . "sublet-usage") }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [sublet.io], resources: [batchusages], verbs: [get, list, watch]}
