{{- if not .Values.existingConfigMap }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "biasmon.name" . }}
  labels: {{- include "biasmon.labels" . | nindent 4 }}
data: {{- include "biasmon.configData" . | nindent 2 }}
{{- else if or .Values.config .Values.configFiles }}
{{- fail "existingConfigMap takes the place of config and configFiles. Set it or them." }}
{{- end }}
