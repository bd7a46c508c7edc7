# Made from deploy/chart by scripts/manifests. Do not edit.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: sublet-batch
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
description: For the pods that sublet onboards, so that the kubelet evicts them before any service.
# Not under -10, or the Cluster Autoscaler would count these pods as expendable.
value: -5
preemptionPolicy: Never
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sublet-agent
  namespace: "sublet-system"
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: sublet
      app.kubernetes.io/component: agent
  policyTypes: [Ingress]
  ingress:
    # The kubelet's probes need no rule, because a pod's own node can always reach it.
    - ports: [{protocol: TCP, port: 9847}]
      from:
        - namespaceSelector:
            matchExpressions:
              - {key: kubernetes.io/metadata.name, operator: In, values: ["sublet-system","kube-system"]}
    # The API server calls this port. No peer matches it on every cluster: on Cilium, not even 0.0.0.0/0 does.
    - ports: [{protocol: TCP, port: 9849}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sublet-controller
  namespace: "sublet-system"
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: sublet
      app.kubernetes.io/component: controller
  policyTypes: [Ingress]
  ingress:
    # The kubelet's probes need no rule, because a pod's own node can always reach it.
    - ports: [{protocol: TCP, port: 9848}]
      from:
        - namespaceSelector:
            matchExpressions:
              - {key: kubernetes.io/metadata.name, operator: In, values: ["sublet-system","kube-system"]}
    # The API server calls this port. No peer matches it on every cluster: on Cilium, not even 0.0.0.0/0 does.
    - ports: [{protocol: TCP, port: 9443}]
---
# GKE admits a pod of these priority classes outside kube-system only where a quota names them. This one limits nothing.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: sublet-critical-pods
  namespace: "sublet-system"
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [system-node-critical, system-cluster-critical]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  namespace: "sublet-system"
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: sublet
      app.kubernetes.io/component: controller
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sublet-agent
  namespace: "sublet-system"
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: "sublet-system"
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
---
# Made here, empty, so that it goes with the release.
apiVersion: v1
kind: Secret
metadata:
  namespace: "sublet-system"
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
---
# The controller writes here which namespaces have more than their shares. Agents evict from those first.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sublet-shares
  namespace: "sublet-system"
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sublet-agent
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
# Admission policies confine its writes to its own node.
rules:
  # These two work from Kubernetes 1.36. An agent reads in whichever way it may.
  - {apiGroups: [authentication.k8s.io], resources: [nodes], verbs: ["impersonate:associated-node"]}
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: ["impersonate-on:associated-node:list", "impersonate-on:associated-node:watch"]
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
  # To tell a removal from an upgrade.
  - {apiGroups: [apps], resources: [daemonsets], resourceNames: [sublet-agent], verbs: [get]}
  - {apiGroups: [""], resources: [namespaces], resourceNames: ["sublet-system"], verbs: [get]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  - {apiGroups: [sublet.io], resources: [qospolicies], verbs: [list, watch]}
  - {apiGroups: [sublet.io], resources: [nodereports], verbs: [create, patch]}
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [privileged]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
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
---
# For people who use `kubectl sublet`. The chart binds these to nobody.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sublet-viewer
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [""], resources: [nodes, pods, events], verbs: [list]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list]}
  - {apiGroups: [sublet.io], resources: [qospolicies, nodereports, batchusages], verbs: [get, list, watch]}
  - {apiGroups: [metrics.k8s.io], resources: [nodes, pods], verbs: [get]}
---
# Whoever can view a namespace can read its usage.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sublet-usage
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [sublet.io], resources: [batchusages], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sublet-agent
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    argocd.argoproj.io/sync-options: Delete=false
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sublet-agent}
subjects:
  - {kind: ServiceAccount, name: sublet-agent, namespace: "sublet-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sublet-controller}
subjects:
  - {kind: ServiceAccount, name: sublet-controller, namespace: "sublet-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: "sublet-system"
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [sublet-controller], verbs: [create, get, update]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [sublet-shares], verbs: [patch]}
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [nonroot-v2]
    verbs: [use]
  - {apiGroups: [""], resources: [secrets], resourceNames: [sublet-controller], verbs: [create, list, watch, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sublet-shares
  namespace: "sublet-system"
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [sublet-shares], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sublet-viewer
  namespace: "sublet-system"
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [""], resources: [pods/proxy], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: "sublet-system"
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sublet-controller}
subjects:
  - {kind: ServiceAccount, name: sublet-controller, namespace: "sublet-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sublet-shares
  namespace: "sublet-system"
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sublet-shares}
subjects:
  - {kind: ServiceAccount, name: sublet-agent, namespace: "sublet-system"}
---
apiVersion: v1
kind: Service
metadata:
  namespace: "sublet-system"
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/component: controller
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: sublet-agent
  namespace: "sublet-system"
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sublet
      app.kubernetes.io/component: agent
  # An agent that fails soon after it starts stops the rollout.
  minReadySeconds: 10
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      # A state folder admits one agent.
      maxSurge: 0
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/name: sublet
      annotations:
        kubectl.kubernetes.io/default-container: agent
    spec:
      serviceAccountName: sublet-agent
      # The token is mounted below, for the agent alone.
      automountServiceAccountToken: false
      enableServiceLinks: false
      priorityClassName: system-node-critical
      # An agent stops at once, unless it is being removed and has its node to restore.
      terminationGracePeriodSeconds: 120
      # To signal batch, to read /proc/PID/schedstat, and because systemd checks its peer.
      hostPID: true
      hostNetwork: false
      nodeSelector:
        kubernetes.io/os: linux
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: eks.amazonaws.com/compute-type
                operator: NotIn
                values:
                - fargate
              - key: type
                operator: NotIn
                values:
                - virtual-kubelet
      tolerations:
        - operator: Exists
      securityContext:
        # Root owns the cgroup files, so no capability is needed to write them.
        runAsUser: 0
        runAsGroup: 0
        seccompProfile: {type: RuntimeDefault}
        # The runtimes' default AppArmor profile and SELinux type deny D-Bus, signals to other pods and cgroup writes.
        appArmorProfile: {type: Unconfined}
        seLinuxOptions: {type: "spc_t"}
      containers:
        - name: agent
          image: "sublet:dev"
          imagePullPolicy: IfNotPresent
          command: [sublet]
          terminationMessagePolicy: FallbackToLogsOnError
          args:
            - agent
            - --node-name=$(NODE_NAME)
            - --state-dir=/var/lib/sublet
            # With no host it listens on IPv4 and IPv6.
            - "--listen=:9847"
            - --no-watchdog
            - --daemon-set=sublet-system/sublet-agent
            - --own-pod=sublet-system/$(POD_NAME)
            - "--views-listen=:9849"
            - --nri-socket=/run/nri/nri.sock
            - --heartbeat=60s
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            # The root file system is read-only.
            - {name: SQLITE_TMPDIR, value: /var/lib/sublet}
          ports:
            - {name: metrics, containerPort: 9847, protocol: TCP}
            - {name: views, containerPort: 9849, protocol: TCP}
          # Patient, because a node under pressure is the worst place to restart the agent.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 10
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 48Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: ["KILL","SYS_RESOURCE","IPC_LOCK"]
          volumeMounts:
            - {name: cgroups, mountPath: /sys/fs/cgroup}
            - {name: state, mountPath: /var/lib/sublet}
            - {name: system-bus, mountPath: /run/dbus, readOnly: true}
            - {name: vm-settings, mountPath: /host/proc/sys/vm}
            - {name: mm-settings, mountPath: /host/sys/kernel/mm}
            - {name: nri, mountPath: /run/nri, readOnly: true}
            - {name: api-access, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
        # A container of its own, so that it outlives an agent that crashes or is killed for its memory.
        - name: watchdog
          image: "sublet:dev"
          imagePullPolicy: IfNotPresent
          command: [sublet]
          terminationMessagePolicy: FallbackToLogsOnError
          args: [watchdog, --state-dir=/var/lib/sublet, --resident]
          env:
            - {name: SQLITE_TMPDIR, value: /var/lib/sublet}
          resources:
            limits:
              memory: 128Mi
            requests:
              cpu: 10m
              memory: 16Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: cgroups, mountPath: /sys/fs/cgroup}
            - {name: state, mountPath: /var/lib/sublet}
            - {name: system-bus, mountPath: /run/dbus, readOnly: true}
      volumes:
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        - name: state
          hostPath: {path: "/var/lib/sublet", type: DirectoryOrCreate}
        # The folder, not the socket, which a restart of the bus can replace. Without systemd it stays empty.
        - name: system-bus
          hostPath: {path: /run/dbus, type: DirectoryOrCreate}
        - name: vm-settings
          hostPath: {path: /proc/sys/vm, type: Directory}
        - name: mm-settings
          hostPath: {path: /sys/kernel/mm, type: Directory}
        - name: nri
          hostPath: {path: /var/run/nri, type: DirectoryOrCreate}
        - name: api-access
          projected:
            sources:
              - serviceAccountToken: {path: token, expirationSeconds: 3600}
              - configMap:
                  name: kube-root-ca.crt
                  items: [{key: ca.crt, path: ca.crt}]
              - downwardAPI:
                  items: [{path: namespace, fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: "sublet-system"
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: sublet
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sublet
        app.kubernetes.io/component: controller
    spec:
      serviceAccountName: sublet-controller
      priorityClassName: system-cluster-critical
      hostNetwork: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: sublet
              app.kubernetes.io/component: controller
      containers:
        - name: controller
          image: "sublet:dev"
          imagePullPolicy: IfNotPresent
          command: [sublet]
          terminationMessagePolicy: FallbackToLogsOnError
          args:
            - controller
            - --namespace=sublet-system
            - "--listen=:9848"
            - "--webhook-listen=:9443"
          ports:
            - {name: metrics, containerPort: 9848}
            - {name: webhook, containerPort: 9443}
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
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    admissions.enforcer/disabled: "true"
webhooks:
  - name: onboarding.sublet.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {namespace: "sublet-system", name: sublet-controller, path: /mutate}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","sublet-system"]}
        # AKS's own add-ons, which its admissions enforcer would have left out.
        - {key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}
    failurePolicy: Ignore
    # A pod whose call times out passes unseen, and a busy API server can itself take seconds over one.
    timeoutSeconds: 10
    sideEffects: NoneOnDryRun
    # For the sidecars that later webhooks add.
    reinvocationPolicy: IfNeeded
  - name: jobs.sublet.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {namespace: "sublet-system", name: sublet-controller, path: /mutate}
    rules:
      - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [jobs]}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","sublet-system"]}
        # AKS's own add-ons, which its admissions enforcer would have left out.
        - {key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}
    # Applying a Job's manifest again would take out what was added, which the API server refuses.
    matchConditions:
      - name: new-or-changed-back
        expression: >-
          oldObject == null || (oldObject.spec.template.?metadata.?annotations[?"sublet.io/retries-kept"].hasValue() && (
          object.spec.?podFailurePolicy != oldObject.spec.?podFailurePolicy ||
          object.spec.?podReplacementPolicy != oldObject.spec.?podReplacementPolicy))
    failurePolicy: Ignore
    timeoutSeconds: 10
    sideEffects: None
  # It takes the label off, so that the costly policy sublet-own-pods runs only while no controller answers.
  - name: evictions.sublet.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {namespace: "sublet-system", name: sublet-controller, path: /mutate}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}
    # It is stated so that an upgrade takes away what AKS has put there.
    namespaceSelector: {}
    objectSelector:
      matchExpressions:
        - {key: sublet.io/by, operator: In, values: [agent]}
    matchConditions:
      - name: by-an-agent
        expression: request.userInfo.username == "system:serviceaccount:sublet-system:sublet-agent"
    sideEffects: None
    timeoutSeconds: 1
    failurePolicy: Ignore
---
# While an agent is silent, the controller adds silent-nodes.sublet.io.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    admissions.enforcer/disabled: "true"
webhooks:
  - name: evictions.sublet.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {namespace: "sublet-system", name: sublet-controller, path: /validate}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}
    # It is stated so that an upgrade takes away what AKS has put there.
    namespaceSelector: {}
    objectSelector:
      matchExpressions:
        - {key: sublet.io/by, operator: In, values: [agent]}
    matchConditions:
      - name: by-an-agent
        expression: request.userInfo.username == "system:serviceaccount:sublet-system:sublet-agent"
    sideEffects: None
    timeoutSeconds: 2
    failurePolicy: Ignore
  # No policy checks the node of these, so this must not fail open.
  - name: unlabelled-evictions.sublet.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {namespace: "sublet-system", name: sublet-controller, path: /validate}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}
    # It is stated so that an upgrade takes away what AKS has put there.
    namespaceSelector: {}
    objectSelector:
      matchExpressions:
        - {key: sublet.io/by, operator: NotIn, values: [agent]}
    matchConditions:
      - name: by-an-agent
        expression: request.userInfo.username == "system:serviceaccount:sublet-system:sublet-agent"
    sideEffects: None
    timeoutSeconds: 2
    failurePolicy: Fail
  - name: caps.sublet.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {namespace: "sublet-system", name: sublet-controller, path: /validate}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: ["kube-system","sublet-system"]}
        # AKS's own add-ons, which its admissions enforcer would have left out.
        - {key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}
    matchConditions:
      - name: borrows
        expression: >-
          (object.spec.containers + object.spec.?initContainers.orValue([])).exists(each,
          each.?resources.?requests.orValue({}).exists(name,
          name.startsWith("kubernetes.io/batch-") || name.startsWith("resource.katalyst.kubewharf.io/reclaimed_")))
    failurePolicy: Ignore
    timeoutSeconds: 10
    sideEffects: NoneOnDryRun
---
# Made here so that it goes with the release.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  namespace: "sublet-system"
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-own-events
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    # An agent has no right to the core group's events, which every kubelet writes.
    matchPolicy: Exact
    resourceRules:
      - {apiGroups: [events.k8s.io], apiVersions: ["*"], operations: [CREATE], resources: [events]}
  matchConditions:
    - name: by-an-agent
      expression: request.userInfo.username == "system:serviceaccount:sublet-system:sublet-agent"
  variables:
    - name: node
      expression: request.userInfo.?extra[?"authentication.kubernetes.io/node-name"][?0].orValue("")
    # The field holds 128 bytes, so the agent cuts a longer name short.
    - name: instance
      expression: 'size(variables.node) <= 128 ? variables.node : variables.node.substring(0, 125) + "..."'
    - name: subject
      expression: object.?regarding.?apiVersion.orValue("") + " " + object.?regarding.?kind.orValue("")
  validations:
    - expression: >-
        variables.node != "" && object.?reportingInstance.orValue("") == variables.instance &&
        object.?reportingController.orValue("") == "sublet.io/agent"
      reason: Forbidden
      message: an agent's event must be reported by sublet.io/agent on the node that its token names
    # An event does not say where its pod runs, and it may be sent after the pod has gone.
    - expression: >-
        !has(object.related) && (variables.subject in ["v1 Pod", "batch/v1 Job"] ||
        (variables.subject == "v1 Node" && object.regarding.name == variables.node))
      reason: Forbidden
      message: an agent's event must be about its own Node, a pod or a Job
---
# An Eviction holds only its pod's name, so this policy is evaluated for each pod of the namespace, to find that one.
# A pod that is absent passes, and so does one that the API server's cache has yet to see, which the webhook checks.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-own-pods
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: Pod}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE], resources: [pods/eviction]}
    # Only a selector is tried before the pods are gathered, so it spares everybody else's evictions that cost.
    objectSelector:
      matchLabels: {sublet.io/by: agent}
  matchConditions:
    - name: of-this-pod-by-an-agent
      expression: params.metadata.name == request.name && request.userInfo.username == "system:serviceaccount:sublet-system:sublet-agent"
  validations:
    - expression: params.spec.?nodeName.orValue("") == request.userInfo.?extra[?"authentication.kubernetes.io/node-name"][?0].orValue("")
      reason: Forbidden
      message: an agent may evict only the pods of its own node
---
# RBAC can only give the right to change or delete every pod.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-waiting-pods
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [UPDATE, DELETE], resources: [pods]}
  matchConditions:
    - name: by-sublet
      expression: request.userInfo.username in ["system:serviceaccount:sublet-system:sublet-controller","system:serviceaccount:sublet-system:sublet-uninstall"]
  variables:
    - {name: deletes, expression: request.operation == "DELETE"}
    - {name: newMetadata, expression: "dyn(object).metadata"}
    - {name: newAnnotations, expression: "dyn(object).metadata.?annotations.orValue({})"}
    - {name: newFinalizers, expression: "dyn(object).metadata.?finalizers.orValue([])"}
    - {name: newSpec, expression: "dyn(object).spec"}
    - name: newOtherGates
      expression: dyn(object).spec.?schedulingGates.orValue([]).filter(each, each.name != "sublet.io/queue")
    - {name: oldMetadata, expression: "dyn(oldObject).metadata"}
    - {name: oldAnnotations, expression: "dyn(oldObject).metadata.?annotations.orValue({})"}
    - {name: oldFinalizers, expression: "dyn(oldObject).metadata.?finalizers.orValue([])"}
    - {name: oldSpec, expression: "dyn(oldObject).spec"}
    - name: oldOtherGates
      expression: dyn(oldObject).spec.?schedulingGates.orValue([]).filter(each, each.name != "sublet.io/queue")
  validations:
    - expression: >-
        !variables.deletes || "sublet.io/replace-with" in variables.oldAnnotations ||
        ("sublet.io/retries-kept" in variables.oldAnnotations && has(variables.oldMetadata.deletionTimestamp))
      reason: Forbidden
      message: sublet may delete only a pod that it marked while that had no node, or a Job's that is terminating
    - expression: >-
        variables.deletes || variables.newAnnotations == variables.oldAnnotations || (
        !has(variables.oldSpec.nodeName) &&
        ("sublet.io/admitted-by" in variables.oldAnnotations || "sublet.io/would-request" in variables.oldAnnotations) &&
        variables.newAnnotations.all(key, key in ["sublet.io/replace-with"] || (key in variables.oldAnnotations && variables.newAnnotations[key] == variables.oldAnnotations[key])) && variables.oldAnnotations.all(key, key in ["sublet.io/replace-with"] || key in variables.newAnnotations))
      reason: Forbidden
      message: sublet may change no annotation but sublet.io/replace-with, of a pod that it admitted and that has no node
    - expression: >-
        variables.deletes || (
        variables.newMetadata.all(key, key in ["annotations","finalizers","managedFields","resourceVersion","generation"] || (key in variables.oldMetadata && variables.newMetadata[key] == variables.oldMetadata[key])) && variables.oldMetadata.all(key, key in ["annotations","finalizers","managedFields","resourceVersion","generation"] || key in variables.newMetadata) &&
        variables.newFinalizers.all(each, each in variables.oldFinalizers) &&
        variables.oldFinalizers.all(each, each in variables.newFinalizers || (each == "batch.kubernetes.io/job-tracking" &&
        (has(variables.oldMetadata.deletionTimestamp) || oldObject.status.?phase.orValue("") == "Failed" ||
        "sublet.io/replace-with" in variables.newAnnotations))))
      reason: Forbidden
      message: sublet may change no label or owner, and may remove only a Job's finalizer from a pod that is ending
    - expression: >-
        variables.deletes || (variables.newOtherGates == variables.oldOtherGates &&
        variables.newSpec.all(key, key in ["schedulingGates"] || (key in variables.oldSpec && variables.newSpec[key] == variables.oldSpec[key])) && variables.oldSpec.all(key, key in ["schedulingGates"] || key in variables.newSpec))
      reason: Forbidden
      message: sublet may change nothing in a pod's spec but its own scheduling gate
---
# `kubectl delete` would take an agent's rights away before it has withdrawn its node's batch resources.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-agent-rights
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: v1, kind: Pod}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [DELETE], resources: [serviceaccounts]}
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [clusterroles, clusterrolebindings]
    objectSelector:
      matchLabels: {app.kubernetes.io/name: sublet}
  validations:
    # The Job knows that the agents have gone before the API server's cache does.
    - expression: >-
        oldObject.metadata.name != "sublet-agent" ||
        request.userInfo.username == "system:serviceaccount:sublet-system:sublet-uninstall"
      reason: Forbidden
      message: the agents need this until they have restored their nodes; delete it again once their pods have gone
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-own-node
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: ["*"], resources: [nodes, nodes/status, pods/eviction]}
      - {apiGroups: [sublet.io], apiVersions: ["*"], operations: ["*"], resources: [nodereports]}
  matchConditions:
    - name: by-an-agent
      expression: request.userInfo.username == "system:serviceaccount:sublet-system:sublet-agent"
  variables:
    - name: node
      expression: request.userInfo.?extra[?"authentication.kubernetes.io/node-name"][?0].orValue("")
  validations:
    - expression: variables.node != ""
      reason: Forbidden
      message: this token names no node; an agent must use the token of its own pod
    # An Eviction's node is checked by the policy sublet-own-pods and by the controller's webhook.
    - expression: request.resource.resource == "pods" || request.name == variables.node
      reason: Forbidden
      message: an agent may write only its own Node and NodeReport
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-lent-resources
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [UPDATE], resources: [nodes, nodes/status]}
  matchConditions:
    - name: by-sublet
      expression: request.userInfo.username in ["system:serviceaccount:sublet-system:sublet-agent","system:serviceaccount:sublet-system:sublet-controller","system:serviceaccount:sublet-system:sublet-uninstall"]
  # Each part is compared as a map, which also covers the fields that a later Kubernetes adds.
  variables:
    - {name: newNode, expression: "dyn(object)"}
    - {name: newMetadata, expression: "dyn(object).metadata"}
    - {name: newAnnotations, expression: "dyn(object).metadata.?annotations.orValue({})"}
    - {name: newStatus, expression: "dyn(object).?status.orValue({})"}
    - {name: newCapacity, expression: "dyn(object).?status.?capacity.orValue({})"}
    - {name: newAllocatable, expression: "dyn(object).?status.?allocatable.orValue({})"}
    - name: newOtherConditions
      expression: dyn(object).?status.?conditions.orValue([]).filter(each, each.type != "BatchPressure")
    - {name: oldNode, expression: "dyn(oldObject)"}
    - {name: oldMetadata, expression: "dyn(oldObject).metadata"}
    - {name: oldAnnotations, expression: "dyn(oldObject).metadata.?annotations.orValue({})"}
    - {name: oldStatus, expression: "dyn(oldObject).?status.orValue({})"}
    - {name: oldCapacity, expression: "dyn(oldObject).?status.?capacity.orValue({})"}
    - {name: oldAllocatable, expression: "dyn(oldObject).?status.?allocatable.orValue({})"}
    - name: oldOtherConditions
      expression: dyn(oldObject).?status.?conditions.orValue([]).filter(each, each.type != "BatchPressure")
  validations:
    - expression: 'variables.newNode.all(key, key in ["metadata","status"] || (key in variables.oldNode && variables.newNode[key] == variables.oldNode[key])) && variables.oldNode.all(key, key in ["metadata","status"] || key in variables.newNode)'
      reason: Forbidden
      message: sublet may not change a Node's spec
    # The API server itself keeps managedFields, and resourceVersion is a precondition.
    - expression: 'variables.newMetadata.all(key, key in ["annotations","managedFields","resourceVersion"] || (key in variables.oldMetadata && variables.newMetadata[key] == variables.oldMetadata[key])) && variables.oldMetadata.all(key, key in ["annotations","managedFields","resourceVersion"] || key in variables.newMetadata)'
      reason: Forbidden
      message: sublet may not change a Node's labels, owners or finalizers
    - expression: 'variables.newAnnotations.all(key, key in ["sublet.io/lending"] || (key in variables.oldAnnotations && variables.newAnnotations[key] == variables.oldAnnotations[key])) && variables.oldAnnotations.all(key, key in ["sublet.io/lending"] || key in variables.newAnnotations)'
      reason: Forbidden
      message: sublet may change no annotation of a Node but sublet.io/lending
    - expression: 'variables.newStatus.all(key, key in ["capacity","allocatable","conditions"] || (key in variables.oldStatus && variables.newStatus[key] == variables.oldStatus[key])) && variables.oldStatus.all(key, key in ["capacity","allocatable","conditions"] || key in variables.newStatus)'
      reason: Forbidden
      message: sublet may change nothing in a Node's status but capacity, allocatable and its condition
    - expression: variables.newOtherConditions == variables.oldOtherConditions
      reason: Forbidden
      message: sublet may change no condition of a Node but BatchPressure
    - expression: 'variables.newCapacity.all(key, key in ["kubernetes.io/batch-cpu","kubernetes.io/batch-memory","resource.katalyst.kubewharf.io/reclaimed_millicpu","resource.katalyst.kubewharf.io/reclaimed_memory"] || (key in variables.oldCapacity && variables.newCapacity[key] == variables.oldCapacity[key])) && variables.oldCapacity.all(key, key in ["kubernetes.io/batch-cpu","kubernetes.io/batch-memory","resource.katalyst.kubewharf.io/reclaimed_millicpu","resource.katalyst.kubewharf.io/reclaimed_memory"] || key in variables.newCapacity)'
      reason: Forbidden
      message: sublet may change only the batch resources in a Node's capacity
    - expression: 'variables.newAllocatable.all(key, key in ["kubernetes.io/batch-cpu","kubernetes.io/batch-memory","resource.katalyst.kubewharf.io/reclaimed_millicpu","resource.katalyst.kubewharf.io/reclaimed_memory"] || (key in variables.oldAllocatable && variables.newAllocatable[key] == variables.oldAllocatable[key])) && variables.oldAllocatable.all(key, key in ["kubernetes.io/batch-cpu","kubernetes.io/batch-memory","resource.katalyst.kubewharf.io/reclaimed_millicpu","resource.katalyst.kubewharf.io/reclaimed_memory"] || key in variables.newAllocatable)'
      reason: Forbidden
      message: sublet may change only the batch resources in a Node's allocatable
---
# Whoever can rewrite a webhook can have any request sent anywhere, a Secret's too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [admissionregistration.k8s.io]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  matchConditions:
    - name: by-the-controller
      expression: request.userInfo.username == "system:serviceaccount:sublet-system:sublet-controller"
  variables:
    - {name: new, expression: "dyn(object).?webhooks.orValue([])"}
    - {name: old, expression: dyn(oldObject).webhooks}
  validations:
    - expression: >-
        variables.new.all(hook, variables.old.exists(old, hook.clientConfig.?service == old.clientConfig.?service && (
        hook.name == "silent-nodes.sublet.io"
        ? request.resource.resource == "validatingwebhookconfigurations" && hook.failurePolicy == "Ignore" &&
        hook.rules.all(rule, rule.resources == ["pods/binding"])
        : size(hook) == size(old) && hook.all(key, key == "clientConfig" || (key in old && hook[key] == old[key])))))
      reason: Forbidden
      message: the controller may change only caBundle, and the webhook for silent nodes
    - expression: >-
        variables.old.all(old, old.name == "silent-nodes.sublet.io" || variables.new.exists(hook, hook.name == old.name)) &&
        ["labels", "annotations", "ownerReferences", "finalizers"].all(key,
        dyn(object).metadata[?key] == dyn(oldObject).metadata[?key])
      reason: Forbidden
      message: the controller may change only caBundle, and may neither remove a webhook nor edit metadata
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-own-events
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: sublet-own-events
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-own-pods
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: sublet-own-pods
  validationActions: [Deny]
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-waiting-pods
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: sublet-waiting-pods
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-agent-rights
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: sublet-agent-rights
  validationActions: [Deny]
  paramRef:
    namespace: "sublet-system"
    selector:
      matchLabels:
        app.kubernetes.io/name: sublet
        app.kubernetes.io/component: agent
    parameterNotFoundAction: Allow
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-own-node
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: sublet-own-node
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-lent-resources
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: sublet-lent-resources
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sublet-controller
  labels:
    app.kubernetes.io/name: sublet
    app.kubernetes.io/instance: "sublet"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: sublet-controller
  validationActions: [Deny]
