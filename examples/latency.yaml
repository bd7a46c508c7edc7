# Batch gives way while the checkout service is slow because of it, and what that service requests is never lent.
# It is for some pods, so it goes beside a policy for their nodes, such as default.yaml.
apiVersion: sublet.io/v1alpha1
kind: QoSPolicy
metadata:
  name: checkout
spec:
  namespaces: [shop]
  podSelector:
    matchLabels: {app: checkout}
  lending:
    keepRequests: true
  latency:
    target: 50ms
    endpoint:
      port: 9090
      metric: http_request_duration_seconds
