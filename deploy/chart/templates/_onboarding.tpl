{{/* A QoSPolicy's spec.admission. It follows src/formats/admission_reader.cpp. */}}
{{- define "sublet.admission" -}}
admission:
  description: What is done to the selected pods as they are created. It needs the controller.
  type: object
  properties:
    onboard:
      description: >-
        With always, they are marked batch and their cpu and memory become lent resources. With byPriorityBand, the
        resources of those in Koordinator's batch band do. With never, a weaker policy cannot onboard them.
      type: string
      enum: [always, never, byPriorityBand]
    resourceNames:
      description: Which of lending.resourceNames they ask for. The default is batch.
      type: string
      enum: [batch, reclaimed]
    cap:
      description: The most that all the pods of each of the policy's namespaces may borrow.
      type: object
      properties:
        cpu:
          description: Of lent CPU.
          {{- include "sublet.cpu" 0 | replace "4096" "1000000" | nindent 10 }}
        memory:
          description: Of lent memory.
          {{- include "sublet.memory" . | nindent 10 }}
    percent:
      description: The share of the selected pods that is changed, drawn at random. The default is 100%.
      {{- include "sublet.percent" (list 0 100) | nindent 6 }}
    namespaceSelector:
      description: Only the pods of namespaces with these labels are changed.
      {{- include "sublet.selector" . | nindent 6 }}
    labels:
      description: Labels to set.
      {{- include "sublet.keyedLikeLabels" . | nindent 6 }}
      additionalProperties:
        {{- include "sublet.labelValue" . | nindent 8 }}
    annotations:
      description: Annotations to set.
      {{- include "sublet.keyedLikeLabels" . | nindent 6 }}
      additionalProperties: {type: string}
    priorityClassName:
      description: >-
        The PriorityClass to give them. By default, those that are onboarded and name none get sublet-batch. With ""
        they get none.
      {{- include "sublet.objectName" . | replace "pattern: " "pattern: ^$|" | nindent 6 }}
    schedulerName:
      description: The scheduler to give them.
      {{- include "sublet.objectName" . | nindent 6 }}
{{- end }}
