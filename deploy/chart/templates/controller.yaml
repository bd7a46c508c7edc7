{{- if .Values.controller.enabled }}
{{- $own := .Values.controller }}
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "sublet.controllerMetadata" . | nindent 2 }}
spec:
  replicas: {{ int $own.replicas }}
  {{- if $own.hostNetwork }}
  # A new pod may need the old one's ports.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  {{- end }}
  selector:
    matchLabels:
      {{- include "sublet.selector" "controller" | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "sublet.selector" "controller" | nindent 8 }}
    spec:
      serviceAccountName: sublet-controller
      priorityClassName: system-cluster-critical
      hostNetwork: {{ $own.hostNetwork }}
      {{- include "sublet.restrictedPod" (list . $own) | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "sublet.selector" "controller" | nindent 14 }}
      containers:
        - name: controller
          {{- include "sublet.program" . | nindent 10 }}
          args:
            - controller
            - --namespace={{ .Release.Namespace }}
            - "--listen=:{{ int $own.metricsPort }}"
            - "--webhook-listen=:{{ int $own.webhookPort }}"
            {{- if $own.certificate.secretName }}
            - --tls-cert-file=/etc/sublet/tls.crt
            - --tls-private-key-file=/etc/sublet/tls.key
            {{- end }}
            {{- if .Values.read.koordinator }}
            - --read=koordinator
            {{- end }}
          {{- with .Values.env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: metrics, containerPort: {{ int $own.metricsPort }}}
            - {name: webhook, containerPort: {{ int $own.webhookPort }}}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 10
          # It goes on answering until the Service has dropped it.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources:
            {{- toYaml $own.resources | nindent 12 }}
          securityContext:
            {{- include "sublet.confined" list | nindent 12 }}
      {{- with $own.certificate.secretName }}
          volumeMounts:
            - {name: certificate, mountPath: /etc/sublet, readOnly: true}
      volumes:
        - name: certificate
          secret: {secretName: {{ quote . }}}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "sublet.controllerMetadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "sublet.selector" "controller" | nindent 6 }}
---
apiVersion: v1
kind: Service
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "sublet.controllerMetadata" . | nindent 2 }}
spec:
  selector:
    {{- include "sublet.selector" "controller" | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
# Made here so that it goes with the release.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "sublet.controllerMetadata" . | nindent 2 }}
{{- if not $own.certificate.secretName }}
---
# Made here, empty, so that it goes with the release.
apiVersion: v1
kind: Secret
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "sublet.controllerMetadata" . | nindent 2 }}
{{- end }}
{{- end }}
