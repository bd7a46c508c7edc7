{{/* A QoSPolicy's spec.latency. It follows src/formats/latency_reader.cpp. */}}
{{- define "sublet.latency" -}}
latency:
  description: For some pods. Batch gives way in CPU and on the disks while their latency is beyond this objective.
  type: object
  required: [target]
  x-kubernetes-validations:
    - rule: has(self.endpoint) != has(self.prometheus)
      message: give exactly one of endpoint and prometheus
    - rule: type(self.target) == string && self.target.matches('[1-9]')
      fieldPath: .target
      message: no request takes no time; raise it
  properties:
    target:
      description: The most that the figure should be, up to 1h.
      {{- include "sublet.duration" "1h" | nindent 6 }}
    window:
      description: >-
        How far back the figure looks, and so how long a change takes to show in it, up to 10m. The default is 3s for an
        endpoint and 30s for Prometheus.
      {{- include "sublet.duration" "10m" | nindent 6 }}
    unit:
      description: What the figure counts. The default is seconds.
      type: string
      enum: [seconds, milliseconds, microseconds]
    endpoint:
      description: A histogram, summary or gauge that each pod serves over HTTP, in Prometheus' text format.
      type: object
      required: [port, metric]
      properties:
        port:
          description: On the pod's own address.
          type: integer
          minimum: 1
          maximum: 65535
        path:
          description: The default is /metrics.
          type: string
          maxLength: 256
          pattern: ^/[-A-Za-z0-9/._~%?=&\[\]]*$
        metric:
          description: Its name, without labels.
          type: string
          maxLength: 256
          pattern: ^[A-Za-z0-9_:]+$
        labels:
          description: Only the series with these labels count.
          type: object
          maxProperties: 16
          additionalProperties: {type: string}
        quantile:
          description: Of a histogram or a summary. The default is 0.99.
          type: number
          minimum: 0.5
          maximum: 0.9999
    prometheus:
      description: An instant query, whose greatest sample is the figure. No credentials are sent.
      type: object
      required: [url, query]
      properties:
        url:
          description: The server, like http://prometheus.monitoring:9090.
          type: string
          maxLength: 256
          pattern: ^https?://[-A-Za-z0-9/._~%:\[\]]+$
        query:
          description: In it, $namespace, $pod and $node stand for those of each pod.
          type: string
          minLength: 1
          maxLength: 1024
{{- end }}
