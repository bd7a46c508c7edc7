# RBAC can only give the right to change or delete every pod.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "sublet.metadata" (list . "sublet-waiting-pods") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], operations: [UPDATE, DELETE], resources: [pods]}
  matchConditions:
    - name: by-sublet
      {{- $account := printf "system:serviceaccount:%s:sublet-" .Release.Namespace }}
      expression: request.userInfo.username in {{ list (print $account "controller") (print $account "uninstall") | toJson }}
  variables:
    - {name: deletes, expression: request.operation == "DELETE"}
    {{- range $age, $pod := dict "new" "object" "old" "oldObject" }}
    - {name: {{ $age }}Metadata, expression: "dyn({{ $pod }}).metadata"}
    - {name: {{ $age }}Annotations, expression: "dyn({{ $pod }}).metadata.?annotations.orValue({})"}
    - {name: {{ $age }}Finalizers, expression: "dyn({{ $pod }}).metadata.?finalizers.orValue([])"}
    - {name: {{ $age }}Spec, expression: "dyn({{ $pod }}).spec"}
    - name: {{ $age }}OtherGates
      expression: dyn({{ $pod }}).spec.?schedulingGates.orValue([]).filter(each, each.name != "sublet.io/queue")
    {{- end }}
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
        {{ include "sublet.differOnlyIn" (list "Annotations" "sublet.io/replace-with") }})
      reason: Forbidden
      message: sublet may change no annotation but sublet.io/replace-with, of a pod that it admitted and that has no node
    - expression: >-
        variables.deletes || (
        {{ include "sublet.differOnlyIn" (list "Metadata" "annotations" "finalizers" "managedFields" "resourceVersion" "generation") }} &&
        variables.newFinalizers.all(each, each in variables.oldFinalizers) &&
        variables.oldFinalizers.all(each, each in variables.newFinalizers || (each == "batch.kubernetes.io/job-tracking" &&
        (has(variables.oldMetadata.deletionTimestamp) || oldObject.status.?phase.orValue("") == "Failed" ||
        "sublet.io/replace-with" in variables.newAnnotations))))
      reason: Forbidden
      message: sublet may change no label or owner, and may remove only a Job's finalizer from a pod that is ending
    - expression: >-
        variables.deletes || (variables.newOtherGates == variables.oldOtherGates &&
        {{ include "sublet.differOnlyIn" (list "Spec" "schedulingGates") }})
      reason: Forbidden
      message: sublet may change nothing in a pod's spec but its own scheduling gate
---
{{ include "sublet.policyBinding" (list . "sublet-waiting-pods") }}
