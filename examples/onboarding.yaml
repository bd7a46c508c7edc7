# Run Spark's executors on batch resources, up to 200 cores in all. Its drivers stay as they are.
apiVersion: sublet.io/v1alpha1
kind: QoSPolicy
metadata:
  name: spark
spec:
  namespaces: [spark]
  podSelector:
    matchLabels: {spark-role: executor}
  admission:
    onboard: always
    cap: {cpu: 200, memory: 800Gi}
