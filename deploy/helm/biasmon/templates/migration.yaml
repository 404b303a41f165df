{{- if .Values.migration.enabled }}
{{- $name := print (include "biasmon.name" .) "-migrate" }}
{{- if not .Values.existingConfigMap }}
# Hooks run before the release's own ConfigMap is made or updated, so the job has a copy.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "biasmon.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data: {{- include "biasmon.configData" . | nindent 2 }}
---
{{- end }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  labels: {{- include "biasmon.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  activeDeadlineSeconds: {{ int .Values.migration.activeDeadlineSeconds }}
  template:
    metadata:
      labels:
        {{- include "biasmon.labels" . | nindent 8 }}
        app.kubernetes.io/component: migration
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- include "biasmon.pod" (dict "root" . "configMap" $name) | nindent 6 }}
          args: [migrate, -c, /etc/biasmon/monitors.yml]
{{- end }}
