apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "biasmon.name" . }}
  labels: {{- include "biasmon.selector" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "biasmon.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "biasmon.selector" . | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      {{- include "biasmon.pod" (dict "root" . "configMap" (include "biasmon.name" .)) | nindent 6 }}
          args: [run, -c, /etc/biasmon/monitors.yml, --host, 0.0.0.0, --port, "9712", --workers, {{ quote .Values.workers }}]
          ports:
            - {name: http, containerPort: 9712}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 30
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
