# A template, because Helm never upgrades the files in crds/. It has no defaults: policies are overlaid field by field,
# so a field that is left out must stay left out.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: qospolicies.sublet.io
  labels:
    {{- include "sublet.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: sublet.io
  scope: Cluster
  names: {kind: QoSPolicy, listKind: QoSPolicyList, plural: qospolicies, singular: qospolicy, categories: [sublet]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Priority, type: integer, jsonPath: .spec.priority}
        - {name: Nodes, type: string, jsonPath: .spec.nodeSelector}
        - {name: Exempt, type: boolean, jsonPath: .spec.exempt}
        - {name: Drain, type: boolean, jsonPath: .spec.drain}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Step, type: string, jsonPath: .status.step}
        - {name: Message, type: string, jsonPath: .status.message}
        - {name: Namespaces, type: string, jsonPath: .spec.namespaces, priority: 1}
        - {name: Pods, type: string, jsonPath: .spec.podSelector, priority: 1}
      schema:
        openAPIV3Schema:
          description: >-
            Says what sublet lends on the nodes that it selects, and when that is taken back. A node that no policy
            selects, or only pod-scoped ones, is left untouched. Those that select a node are overlaid field by field:
            the higher priority wins, and then the name that sorts first.
          type: object
          x-kubernetes-validations:
            - rule: "!self.?spec.rollout.hasValue() || oldSelf.?spec.rollout.hasValue() || has(oldSelf.status)"
              fieldPath: .spec.rollout
              message: no controller has recorded this policy's settings, so steps would take it out of force; start the controller first
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata:
              type: object
              properties:
                name: {type: string, maxLength: 63}
            status:
              {{- include "sublet.policyStatus" . | nindent 14 }}
            spec:
              {{- .Files.Get "generated/qospolicy-spec.yaml" | trim | nindent 14 }}
