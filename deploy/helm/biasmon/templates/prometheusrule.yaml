{{- if .Values.prometheusRule.enabled }}
{{- $rules := .Files.Get "files/rules.yml" }}
{{- with .Values.prometheusRule.grafanaUrl }}{{ $rules = replace "http://localhost:3000" (trimSuffix "/" .) $rules }}{{ end }}
{{- with .Values.prometheusRule.runbookUrl }}{{ $rules = replace "http://localhost:9712/runbook" . $rules }}{{ end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "biasmon.name" . }}
  labels: {{- merge (include "biasmon.labels" . | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec:
  groups: {{- (fromYaml $rules).groups | required "files/rules.yml is a symbolic link that this checkout has lost. Copy deploy/prometheus/rules.yml over it." | toYaml | nindent 4 }}
{{- end }}
