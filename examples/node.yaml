# A node that is short of memory, for `sublet plan -f examples/node.yaml -f examples/default.yaml`.
apiVersion: v1
kind: Node
metadata: {name: worker-1}
status:
  capacity: {cpu: "16", memory: 64Gi}
  allocatable: {cpu: 15500m, memory: 62Gi}
---
apiVersion: metrics.k8s.io/v1beta1
kind: NodeMetrics
metadata: {name: worker-1}
usage: {cpu: "11", memory: 59Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: api, namespace: shop}
spec:
  nodeName: worker-1
  containers:
    - name: app
      resources:
        requests: {cpu: "12", memory: 48Gi}
---
apiVersion: metrics.k8s.io/v1beta1
kind: PodMetrics
metadata: {name: api, namespace: shop}
containers:
  - name: app
    usage: {cpu: "4", memory: 42Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: etl, namespace: jobs}
spec:
  nodeName: worker-1
  containers:
    - name: main
      resources:
        limits: {kubernetes.io/batch-cpu: "4000", kubernetes.io/batch-memory: 12Gi}
---
apiVersion: metrics.k8s.io/v1beta1
kind: PodMetrics
metadata: {name: etl, namespace: jobs}
containers:
  - name: main
    usage: {cpu: "4", memory: 11Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: thumbnails
  namespace: jobs
  labels: {sublet.io/class: batch}
spec:
  nodeName: worker-1
  containers:
    - name: main
---
apiVersion: metrics.k8s.io/v1beta1
kind: PodMetrics
metadata: {name: thumbnails, namespace: jobs}
containers:
  - name: main
    usage: {cpu: "2", memory: 4Gi}
