{{- if .Values.controller.enabled }}
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "sublet.controllerMetadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "sublet.controllerMetadata" . | nindent 2 }}
rules:
  - {apiGroups: [sublet.io], resources: [qospolicies], verbs: [list, watch]}
  - {apiGroups: [sublet.io], resources: [qospolicies/status], verbs: [patch]}
  - {apiGroups: [sublet.io], resources: [nodereports], verbs: [list, watch, patch]}
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  # The admission policy sublet-waiting-pods confines the writes.
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, patch, delete]}
  - {apiGroups: [sublet.io], resources: [batchusages], verbs: [list, create, update, delete]}
  - {apiGroups: [""], resources: [namespaces, limitranges, resourcequotas], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [sublet-controller]
    verbs: [list, watch, patch]
  {{- if .Values.read.koordinator }}
  - {apiGroups: [config.koordinator.sh], resources: [clustercolocationprofiles], verbs: [list, watch]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "sublet.controllerMetadata" . | nindent 2 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [sublet-controller], verbs: [create, get, update]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [sublet-shares], verbs: [patch]}
  {{- include "sublet.openShiftRule" .Values.controller.hostNetwork | nindent 2 }}
  {{- if not .Values.controller.certificate.secretName }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [sublet-controller], verbs: [create, list, watch, patch]}
  {{- end }}
{{- range list "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ . }}Binding
metadata:
  {{- if eq . "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
  {{- include "sublet.controllerMetadata" $ | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ . }}, name: sublet-controller}
subjects:
  - {kind: ServiceAccount, name: sublet-controller, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
