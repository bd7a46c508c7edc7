{{/* A QoSPolicy's status. It follows src/policy/rollout_status.cpp. */}}
{{- define "sublet.revision" -}}
revision: {description: Its number., type: integer}
settings:
  description: The spec that it had, without the fields that act at once.
  type: object
  x-kubernetes-preserve-unknown-fields: true
{{- end }}

{{- define "sublet.policyStatus" -}}
description: Which revision is in force, and how a rollout stands. The controller and `sublet rollout` write it.
type: object
properties:
  version: {description: The version of this format., type: integer}
  observedGeneration: {description: The generation of the spec that this is about., type: integer, format: int64}
  phase:
    description: Waiting is a step that has been held for long enough, with too little evidence.
    type: string
    enum: [Complete, Progressing, Waiting, Paused, RolledBack, Aborted]
  step: {description: "The step and the number of steps, like 1/3.", type: string}
  message: {description: What is awaited or was decided., type: string}
  stable:
    description: The revision of all that are not in the canary.
    type: object
    properties:
      {{- include "sublet.revision" . | nindent 6 }}
  canary:
    description: The revision on trial.
    type: object
    properties:
      {{- include "sublet.revision" . | nindent 6 }}
      id: {description: It decides who is drawn and names the trial in NodeReports., type: string}
      by: {description: What is drawn., type: string, enum: [pods, nodes]}
      basisPoints: {description: The share that is drawn. 10000 is all., type: integer}
      holdMilliseconds: {description: How long the step lasts., type: integer, format: int64}
      step: {description: The step. The first is 1., type: integer}
      steps: {description: The number of steps., type: integer}
  rejected: {description: A digest of the settings that are not tried again without a retry., type: string}
  evidence:
    description: The latest comparison of the canary with the control group.
    type: array
    x-kubernetes-list-type: atomic
    items:
      type: object
      properties:
        signal: {description: What was compared., type: string}
        verdict: {description: The canary's., type: string, enum: [NoWorse, Unclear, Worse, Unmeasured, Ignored]}
        canary: {description: Its mean share of time lost or the members that were hit., type: string}
        control: {description: The same of the control group., type: string}
        ratio: {description: How many times more the canary's loss has grown. Its likely range follows., type: string}
  history:
    description: The last ten revisions that ended, the oldest first.
    type: array
    x-kubernetes-list-type: atomic
    items:
      type: object
      properties:
        revision: {description: Its number., type: integer}
        outcome: {description: "RolledOut, RolledBack, Aborted or Superseded.", type: string}
        time: {description: When it ended., type: string, format: date-time}
        reason: {description: Why., type: string}
  conditions:
    description: Progressing, RolledOut and RolledBack, for `kubectl wait`.
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [type]
    items:
      type: object
      required: [type, status]
      properties:
        type: {description: The condition., type: string}
        status: {description: True or False., type: string}
        reason: {description: The phase., type: string}
        lastTransitionTime: {description: When the status last changed., type: string, format: date-time}
        observedGeneration: {description: The generation of the spec., type: integer, format: int64}
{{- end }}

{{/* The fields of a NodeReport's rollouts. */}}
{{- define "sublet.evidence" -}}
id: {description: The trial's id in the policy's status., type: string}
basisPoints: {description: The share of the step that this is about., type: integer}
seconds: {description: How long the node has watched the step., type: integer}
withdrawn: {description: Why the node has gone back to the stable revision by itself., type: string}
moot: {description: The revision changes nothing on this node., type: boolean}
{{- range list "canary" "control" }}
{{ . }}:
  description: What happened to the {{ . }} group.
  type: object
  properties:
    members: {description: Its pods here. By nodes it is the node itself., type: integer}
    notServices:
      description: The members that are not services or, by nodes, have none. They do not count in the group's size.
      type: integer
    {{- range list "oomKills" "restarts" "evictions" "plainHarm" }}
    {{ . }}: {description: The members that were hit., type: integer}
    {{- end }}
    {{- range list "throttling" "cpuStall" "memoryStall" "latency" }}
    {{ . }}:
      description: >-
        Sums over the members of 1, B, D, B squared, D squared and B times D. B is 100 times the root of the basis
        points of time lost before the trial, and D the same during the step.
      type: object
      properties:
        known: {description: Those measured before the trial., type: array, items: {type: integer, format: int64}}
        newcomers: {description: The others. Their B is 1., type: array, items: {type: integer, format: int64}}
    {{- end }}
{{- end }}
{{- end }}
