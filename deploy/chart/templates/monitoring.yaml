{{- $monitor := .Values.monitoring.podMonitor }}
{{- $rule := .Values.monitoring.prometheusRule }}
{{- $dashboard := .Values.monitoring.dashboard }}
{{- $labels := include "sublet.labels" . | fromYaml }}

{{- /* A CronJob's descheduler does not live to be scraped. */}}
{{- $parts := list "agent" }}
{{- if .Values.controller.enabled }}
{{- $parts = append $parts "controller" }}
{{- end }}
{{- if and .Values.descheduler.enabled (eq .Values.descheduler.kind "Deployment") }}
{{- $parts = append $parts "descheduler" }}
{{- end }}

{{- if $monitor.enabled }}
{{- range $parts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: sublet-{{ . }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge dict $labels ($monitor.labels | default dict) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "sublet.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ $monitor.interval | default "30s" }}
      {{- if eq . "descheduler" }}
      # Its certificate is self-signed, and its evictions have a namespace of their own.
      scheme: https
      tlsConfig: {insecureSkipVerify: true}
      honorLabels: true
      {{- end }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: sublet-{{ . }}}
        {{- if eq . "agent" }}
        - {action: replace, targetLabel: node, sourceLabels: [__meta_kubernetes_pod_node_name]}
        {{- end }}
{{- end }}
{{- end }}

{{- if $rule.enabled }}
{{- $without := $rule.without | default list }}
{{- $unknown := $without }}
{{- $groups := list }}
{{- range (.Files.Get "monitoring/alerts.yaml" | fromYaml).groups }}
  {{- $kept := list }}
  {{- range .rules }}
    {{- $unknown = without $unknown .alert }}
    {{- if $rule.docsUrl }}
      {{- $_ := set .annotations "runbook_url" (printf "%s/%s" (trimSuffix "/" $rule.docsUrl) .annotations.runbook) }}
    {{- end }}
    {{- if not (has .alert $without) }}
      {{- $kept = append $kept . }}
    {{- end }}
  {{- end }}
  {{- if and $kept (has (trimPrefix "sublet-" .name) $parts) }}
    {{- $groups = append $groups (set . "rules" $kept) }}
  {{- end }}
{{- end }}
{{- if $unknown }}
{{- fail (printf "monitoring.prometheusRule.without: there is no alert named %s" (join ", " $unknown)) }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: sublet
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge dict $labels ($rule.labels | default dict) | toYaml | nindent 4 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}

{{- if $dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sublet-dashboard
  namespace: {{ $dashboard.namespace | default .Release.Namespace | quote }}
  labels:
    {{- merge dict $labels ($dashboard.labels | default dict) (dict "grafana_dashboard" "1") | toYaml | nindent 4 }}
  {{- with $dashboard.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  sublet.json: |
    {{- .Files.Get "monitoring/dashboard.json" | trim | nindent 4 }}
{{- end }}
