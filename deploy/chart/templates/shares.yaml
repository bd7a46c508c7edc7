{{- if .Values.controller.enabled }}
# The controller writes here which namespaces have more than their shares. Agents evict from those first.
apiVersion: v1
kind: ConfigMap
{{ include "sublet.metadata" (list . "sublet-shares" .Release.Namespace) }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "sublet.metadata" (list . "sublet-shares" .Release.Namespace) }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [sublet-shares], verbs: [list, watch]}
---
{{ include "sublet.binding" (list . "sublet-agent" "sublet-shares" .Release.Namespace) }}
