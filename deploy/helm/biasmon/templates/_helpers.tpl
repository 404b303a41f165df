{{/* Short enough for "-migrate" to fit in a label. */}}
{{- define "biasmon.name" -}}
{{ ternary .Release.Name (print .Release.Name "-biasmon") (contains "biasmon" .Release.Name) | trunc 55 | trimSuffix "-" }}
{{- end }}

{{- define "biasmon.labels" -}}
app.kubernetes.io/name: biasmon
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The migration's pod has another component, so that it is never scraped. */}}
{{- define "biasmon.selector" -}}
{{ include "biasmon.labels" . }}
app.kubernetes.io/component: daemon
{{- end }}

{{- define "biasmon.configData" -}}
{{- if not .Values.config }}
  {{- fail "There is no configuration. Add --set-file config=monitors.yml, or set existingConfigMap." }}
{{- else if not (regexMatch "\\bstore[\"']? *:" .Values.config) }}
  {{- fail "config has no store, and a pod keeps no files. Add `store: ${BIASMON_STORE_URL}`, for a Postgres database." }}
{{- end }}
{{- merge (dict "monitors.yml" .Values.config) .Values.configFiles | toYaml }}
{{- end }}

{{/* What the daemon's pod and the migration's share. It ends inside the container. */}}
{{- define "biasmon.pod" -}}
{{- $values := .root.Values -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext: {{- toYaml $values.podSecurityContext | nindent 2 }}
{{- range $key := list "serviceAccountName" "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
{{- with get $values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
volumes:
  - name: config
    configMap:
      name: {{ $values.existingConfigMap | default .configMap | quote }}
  - name: scratch
    emptyDir:
      sizeLimit: {{ $values.scratchSize }}
  {{- range $index, $name := $values.secrets.files }}
  - name: secret-{{ $index }}
    secret:
      secretName: {{ $name | quote }}
      defaultMode: 288  # 0440, as libpq refuses a client's key that everyone can read
  {{- end }}
  {{- with $values.extraVolumes }}{{ toYaml . | nindent 2 }}{{ end }}
containers:
  - name: biasmon
    image: "{{ required "Set image.repository to where you pushed the image that the Dockerfile builds." $values.image.repository }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
    imagePullPolicy: {{ $values.image.pullPolicy }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities:
        drop: [ALL]
    resources: {{- toYaml $values.resources | nindent 6 }}
    env:
      - {name: HOME, value: /tmp}
      - {name: TMPDIR, value: /tmp}
      - {name: MPLCONFIGDIR, value: /tmp/matplotlib}
      - {name: AIRFLOW_HOME, value: /tmp/airflow}
      {{- with $values.env }}{{ toYaml . | nindent 6 }}{{ end }}
    {{- with $values.secrets.env }}
    envFrom:
      {{- range . }}
      - secretRef:
          name: {{ quote . }}
      {{- end }}
    {{- end }}
    # Whole folders, because a file that is mounted by subPath is never updated.
    volumeMounts:
      - {name: config, mountPath: /etc/biasmon, readOnly: true}
      - {name: scratch, mountPath: /tmp}
      {{- range $index, $name := $values.secrets.files }}
      - {name: secret-{{ $index }}, mountPath: /run/secrets/{{ $name }}, readOnly: true}
      {{- end }}
      {{- with $values.extraVolumeMounts }}{{ toYaml . | nindent 6 }}{{ end }}
    command: [biasmon]
{{- end }}
