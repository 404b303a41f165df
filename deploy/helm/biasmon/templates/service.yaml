apiVersion: v1
kind: Service
metadata:
  name: {{ include "biasmon.name" . }}
  labels: {{- include "biasmon.selector" . | nindent 4 }}
spec:
  selector: {{- include "biasmon.selector" . | nindent 4 }}
  # While the store is locked a pod is not ready, but its gauges and runbook are still wanted.
  publishNotReadyAddresses: true
  ports:
    - {name: http, port: 9712, targetPort: http}
