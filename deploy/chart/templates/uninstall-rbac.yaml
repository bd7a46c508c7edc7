# These exist only while the uninstall Job runs.
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "sublet.uninstallHook" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "sublet.uninstallHook" . | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list]}
  # The admission policy sublet-waiting-pods confines these.
  - {apiGroups: [""], resources: [pods], verbs: [patch, delete]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  # A server-side apply has the name in its URL, so `create` can be confined to it too.
  - {apiGroups: [sublet.io], resources: [qospolicies], resourceNames: [sublet-uninstall], verbs: [create, patch, delete]}
  - {apiGroups: [sublet.io], resources: [nodereports], verbs: [list, deletecollection]}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings]
    resourceNames: [sublet-agent]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "sublet.uninstallHook" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sublet-uninstall}
subjects:
  - {kind: ServiceAccount, name: sublet-uninstall, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "sublet.uninstallHook" . | nindent 2 }}
rules:
  - {apiGroups: [apps], resources: [daemonsets], resourceNames: [sublet-agent], verbs: [get, delete]}
  - {apiGroups: [""], resources: [serviceaccounts], resourceNames: [sublet-agent], verbs: [delete]}
  {{- include "sublet.openShiftRule" .Values.hostNetwork | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "sublet.uninstallHook" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sublet-uninstall}
subjects:
  - {kind: ServiceAccount, name: sublet-uninstall, namespace: {{ .Release.Namespace | quote }}}
