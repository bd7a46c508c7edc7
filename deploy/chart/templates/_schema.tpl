{{/*
The kinds of value in a QoSPolicy. They follow src/base/quantity.cpp, and must accept nothing that it refuses.
The forms are checked in CEL and not by `pattern`, whose refusal shows the user a regular expression.
*/}}

{{- define "sublet.isPercent" -}}
{{ . }}.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *% *$')
{{- end }}

{{- define "sublet.percentOf" -}}
double({{ . }}.find('[0-9.]+'))
{{- end }}

{{/* Takes the least and the most. The agent rounds up to a hundredth. */}}
{{- define "sublet.percent" -}}
{{- $number := include "sublet.percentOf" "self" -}}
type: string
maxLength: 16
x-kubernetes-validations:
  - rule: >-
      {{ include "sublet.isPercent" "self" }} &&
      {{ $number }} > {{ subf (first .) 0.01 | printf "%.2f" }} && {{ $number }} <= {{ last . }}.0
    message: write a percentage from {{ first . }}% to {{ last . }}%, with its % sign
{{- end }}

{{/* Takes the longest. Past three decimals the agent's rounding could exceed it. */}}
{{- define "sublet.duration" -}}
x-kubernetes-int-or-string: true
maxLength: 32
x-kubernetes-validations:
  - rule: >-
      type(self) == int ? self == 0 :
      self.matches('^ *(0|[+]?(([0-9]+[.]?|[0-9]*[.][0-9]{1,3})(ms|s|m|h))+) *$') &&
      duration(self.trim()) <= duration('{{ . }}')
    message: write a duration from 0s to {{ . }}, like "500ms", "10s" or "2m"
{{- end }}

{{/* Takes the least, in millicores. */}}
{{- define "sublet.cpu" -}}
x-kubernetes-int-or-string: true
maxLength: 32
x-kubernetes-validations:
  - rule: >-
      type(self) == int ? self >= {{ min . 1 }} && self <= 4096 :
      self.matches('^ *[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([num]|[eE][+-]?[0-9]{1,2})? *$') &&
      quantity(self.trim()).isGreaterThan(quantity('{{ sub . 1 }}m')) && !quantity(self.trim()).isGreaterThan(quantity('4096'))
    message: write an amount of CPU from {{ . }}m to 4096 cores, like "2" or "500m"
{{- end }}

{{- define "sublet.isMemory" -}}
{{ . }}.matches('^([0-9]{1,18}|[0-9]{1,12}(k|Ki)|[0-9]{1,9}([.][0-9]{1,3})?(M|Mi|G|Gi)|[0-9]{1,6}([.][0-9]{1,3})?(T|Ti))$')
{{- end }}

{{- define "sublet.memory" -}}
x-kubernetes-int-or-string: true
maxLength: 32
x-kubernetes-validations:
  - rule: >-
      type(self) == int ? self >= 0 :
      {{ include "sublet.isMemory" "self" }}
    message: write an amount of memory, like "512Mi" or "4Gi"
{{- end }}

{{- define "sublet.int32" -}}
type: integer
format: int32
minimum: -2147483648
maximum: 2147483647
{{- end }}

{{- define "sublet.shortName" -}}
type: string
maxLength: 63
pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
{{- end }}

{{- define "sublet.namespaces" -}}
type: array
minItems: 1
x-kubernetes-list-type: atomic
items:
  {{- include "sublet.shortName" . | nindent 2 }}
{{- end }}

{{- define "sublet.labelKeyPattern" -}}
^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
{{- end }}

{{- define "sublet.labelValue" -}}
type: string
maxLength: 63
pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
{{- end }}

{{- define "sublet.objectName" -}}
type: string
maxLength: 253
pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
{{- end }}

{{- define "sublet.keyedLikeLabels" -}}
type: object
maxProperties: 64
x-kubernetes-validations:
  - rule: self.all(key, key.matches('{{ include "sublet.labelKeyPattern" . }}'))
    message: write each key as a label's name, like "team" or "example.com/team"
{{- end }}

{{- define "sublet.selector" -}}
type: object
x-kubernetes-map-type: atomic
properties:
  matchLabels:
    description: Labels that must all be present, with these values.
    {{- include "sublet.keyedLikeLabels" . | nindent 4 }}
    additionalProperties:
      {{- include "sublet.labelValue" . | nindent 6 }}
  matchExpressions:
    description: Requirements that must all hold.
    type: array
    maxItems: 64
    x-kubernetes-list-type: atomic
    items:
      type: object
      required: [key, operator]
      properties:
        key:
          description: The label's name.
          type: string
          maxLength: 317
          pattern: {{ include "sublet.labelKeyPattern" . }}
        operator:
          description: How the label is tested. NotIn also holds where the label is absent.
          type: string
          enum: [In, NotIn, Exists, DoesNotExist]
        values:
          description: At least one for In and NotIn, and none for Exists and DoesNotExist.
          type: array
          x-kubernetes-list-type: atomic
          items:
            {{- include "sublet.labelValue" . | nindent 12 }}
      x-kubernetes-validations:
        - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
          message: In and NotIn need values, and Exists and DoesNotExist take none
{{- end }}
