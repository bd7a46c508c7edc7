# Made from deploy/chart by scripts/manifests. Do not edit.
# These exist only while the uninstall Job runs.
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: "sublet-system"
  name: sublet-uninstall
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sublet-uninstall
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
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
  name: sublet-uninstall
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sublet-uninstall}
subjects:
  - {kind: ServiceAccount, name: sublet-uninstall, namespace: "sublet-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: "sublet-system"
  name: sublet-uninstall
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [apps], resources: [daemonsets], resourceNames: [sublet-agent], verbs: [get, delete]}
  - {apiGroups: [""], resources: [serviceaccounts], resourceNames: [sublet-agent], verbs: [delete]}
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [nonroot-v2]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: "sublet-system"
  name: sublet-uninstall
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sublet-uninstall}
subjects:
  - {kind: ServiceAccount, name: sublet-uninstall, namespace: "sublet-system"}
---
# It has the agents drain and restore their nodes while all that they need is still there, and names any that did not.
apiVersion: batch/v1
kind: Job
metadata:
  namespace: "sublet-system"
  name: sublet-uninstall
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sublet
        app.kubernetes.io/component: uninstall
    spec:
      restartPolicy: Never
      serviceAccountName: sublet-uninstall
      hostNetwork: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: uninstall
          image: "sublet:dev"
          imagePullPolicy: IfNotPresent
          command: [sublet]
          terminationMessagePolicy: FallbackToLogsOnError
          args:
            - uninstall
            - --daemon-set=sublet-system/sublet-agent
            - --then-delete=/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/sublet-agent
            - --then-delete=/apis/rbac.authorization.k8s.io/v1/clusterroles/sublet-agent
            - --then-delete=/api/v1/namespaces/sublet-system/serviceaccounts/sublet-agent
            - --timeout=4m
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
