{{- define "sublet.deschedulerPod" -}}
{{- $own := .Values.descheduler -}}
{{- $stays := eq $own.kind "Deployment" -}}
metadata:
  labels:
    {{- include "sublet.selector" "descheduler" | nindent 4 }}
  annotations:
    # The policy is read once, so a new one needs a new pod.
    sublet.io/policy-checksum: {{ include "sublet.deschedulerPolicy" . | sha256sum }}
spec:
  serviceAccountName: sublet-descheduler
  # It also keeps the descheduler from evicting itself.
  priorityClassName: system-cluster-critical
  restartPolicy: {{ $stays | ternary "Always" "Never" }}
  {{- include "sublet.restrictedPod" (list . $own) | nindent 2 }}
  containers:
    - name: descheduler
      {{- include "sublet.program" . | nindent 6 }}
      args:
        - deschedule
        - --policy-config-file=/etc/sublet/policy.yaml
        - --descheduling-interval={{ $stays | ternary $own.interval "0" }}
        {{- if $stays }}
        - --secure-port=10258
        - --leader-elect
        - --leader-elect-resource-name=sublet-descheduler
        - --leader-elect-resource-namespace={{ .Release.Namespace }}
        {{- end }}
        {{- if or $own.dryRun .Values.dryRun }}
        - --dry-run
        {{- end }}
        {{- range $own.extraArgs }}
        - {{ quote . }}
        {{- end }}
      {{- with .Values.env }}
      env:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if $stays }}
      ports:
        - {name: metrics, containerPort: 10258}
      livenessProbe:
        httpGet: {path: /healthz, port: metrics, scheme: HTTPS}
        timeoutSeconds: 10
      readinessProbe:
        httpGet: {path: /readyz, port: metrics, scheme: HTTPS}
        timeoutSeconds: 10
      {{- end }}
      resources:
        {{- toYaml $own.resources | nindent 8 }}
      securityContext:
        {{- include "sublet.confined" list | nindent 8 }}
      volumeMounts:
        - {name: policy, mountPath: /etc/sublet, readOnly: true}
  volumes:
    - name: policy
      configMap: {name: sublet-descheduler}
{{- end }}

{{- if .Values.descheduler.enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "sublet.metadata" (list . "sublet-descheduler" .Release.Namespace) }}
data:
  policy.yaml: {{ include "sublet.deschedulerPolicy" . | toJson }}
---
{{- if eq .Values.descheduler.kind "Deployment" }}
apiVersion: apps/v1
kind: Deployment
{{ include "sublet.metadata" (list . "sublet-descheduler" .Release.Namespace) }}
spec:
  replicas: {{ int .Values.descheduler.replicas }}
  selector:
    matchLabels:
      {{- include "sublet.selector" "descheduler" | nindent 6 }}
  template:
    {{- include "sublet.deschedulerPod" . | nindent 4 }}
{{- else }}
apiVersion: batch/v1
kind: CronJob
{{ include "sublet.metadata" (list . "sublet-descheduler" .Release.Namespace) }}
spec:
  schedule: {{ quote .Values.descheduler.schedule }}
  suspend: {{ .Values.descheduler.suspend }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A second try would have the policy's limits afresh.
      backoffLimit: 0
      # A pod that cannot start would otherwise hold up every later run, even after an upgrade has mended the cause.
      activeDeadlineSeconds: 3600
      template:
        {{- include "sublet.deschedulerPod" . | nindent 8 }}
{{- end }}
{{- end }}
