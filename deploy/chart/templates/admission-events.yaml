apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "sublet.metadata" (list . "sublet-own-events") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    # An agent has no right to the core group's events, which every kubelet writes.
    matchPolicy: Exact
    resourceRules:
      - {apiGroups: [events.k8s.io], apiVersions: ["*"], operations: [CREATE], resources: [events]}
  matchConditions:
    - name: by-an-agent
      expression: {{ include "sublet.byAnAgent" . }}
  variables:
    - name: node
      expression: {{ include "sublet.nodeOfToken" . }}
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
{{ include "sublet.policyBinding" (list . "sublet-own-events") }}
