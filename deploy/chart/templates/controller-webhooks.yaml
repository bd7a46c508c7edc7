{{/* Takes the root, the path and the resource. The controller fills in its own caBundle. */}}
{{- define "sublet.webhook" -}}
{{- $root := first . -}}
admissionReviewVersions: [v1]
clientConfig:
  service: {namespace: {{ $root.Release.Namespace | quote }}, name: sublet-controller, path: {{ index . 1 }}}
  {{- with $root.Values.controller.certificate.caBundle }}
  caBundle: {{ b64enc . }}
  {{- end }}
rules:
  {{- if eq (last .) "jobs" }}
  - {apiGroups: [batch], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [jobs]}
  {{- else }}
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [{{ last . }}]}
  {{- end }}
{{- end }}

{{/* Takes the root, the path, and In for the agents' Evictions that have their label or NotIn for the rest. */}}
{{- define "sublet.evictionWebhook" -}}
{{ include "sublet.webhook" (list (first .) (index . 1) "pods/eviction") }}
# It is stated so that an upgrade takes away what AKS has put there.
namespaceSelector: {}
objectSelector:
  matchExpressions:
    - {key: sublet.io/by, operator: {{ last . }}, values: [agent]}
matchConditions:
  - name: by-an-agent
    expression: {{ include "sublet.byAnAgent" (first .) }}
sideEffects: None
{{- end }}

{{- define "sublet.otherNamespaces" -}}
namespaceSelector:
  matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ list "kube-system" .Release.Namespace | uniq | toJson }}}
    # AKS's own add-ons, which its admissions enforcer would have left out.
    - {key: kubernetes.azure.com/managedby, operator: NotIn, values: [aks]}
{{- end }}

{{- define "sublet.webhooksMetadata" -}}
{{ include "sublet.controllerMetadata" . }}
annotations:
  {{- /* Without it AKS rewrites each namespaceSelector, and the next server-side apply conflicts with that. */}}
  {{- $own := dict "admissions.enforcer/disabled" "true" }}
  {{- merge $own (default dict .Values.controller.certificate.annotations) | toYaml | nindent 2 }}
{{- end }}

{{- if .Values.controller.enabled }}
{{- with .Values.controller.certificate }}
{{- $injectors := omit (default dict .annotations) "admissions.enforcer/disabled" }}
{{- if ne (empty .secretName) (and (empty .caBundle) (empty $injectors)) }}
{{- fail "controller.certificate.secretName goes with caBundle, or with annotations that have one injected" }}
{{- end }}
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "sublet.webhooksMetadata" . | nindent 2 }}
webhooks:
  - name: onboarding.sublet.io
    {{- include "sublet.webhook" (list . "/mutate" "pods") | nindent 4 }}
    {{- include "sublet.otherNamespaces" . | nindent 4 }}
    failurePolicy: Ignore
    # A pod whose call times out passes unseen, and a busy API server can itself take seconds over one.
    timeoutSeconds: 10
    sideEffects: NoneOnDryRun
    # For the sidecars that later webhooks add.
    reinvocationPolicy: IfNeeded
  - name: jobs.sublet.io
    {{- include "sublet.webhook" (list . "/mutate" "jobs") | nindent 4 }}
    {{- include "sublet.otherNamespaces" . | nindent 4 }}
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
    {{- include "sublet.evictionWebhook" (list . "/mutate" "In") | nindent 4 }}
    timeoutSeconds: 1
    failurePolicy: Ignore
---
# While an agent is silent, the controller adds silent-nodes.sublet.io.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "sublet.webhooksMetadata" . | nindent 2 }}
webhooks:
  - name: evictions.sublet.io
    {{- include "sublet.evictionWebhook" (list . "/validate" "In") | nindent 4 }}
    timeoutSeconds: 2
    failurePolicy: {{ .Values.controller.evictionFailurePolicy }}
  # No policy checks the node of these, so this must not fail open.
  - name: unlabelled-evictions.sublet.io
    {{- include "sublet.evictionWebhook" (list . "/validate" "NotIn") | nindent 4 }}
    timeoutSeconds: 2
    failurePolicy: Fail
  - name: caps.sublet.io
    {{- include "sublet.webhook" (list . "/validate" "pods") | nindent 4 }}
    {{- include "sublet.otherNamespaces" . | nindent 4 }}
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
# Whoever can rewrite a webhook can have any request sent anywhere, a Secret's too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- include "sublet.controllerMetadata" . | nindent 2 }}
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
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:sublet-controller"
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
{{ include "sublet.policyBinding" (list . "sublet-controller") }}
{{- end }}
