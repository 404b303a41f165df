# See docs/guides/run-on-kubernetes.md.

image:
  repository: ""  # where you pushed the image that the Dockerfile builds
  tag: ""         # by default, the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The text of monitors.yml: --set-file config=monitors.yml. It is text so that Helm can't turn a
# group called NO into false.
config: ""
# Files beside it, for `include`, by name: --set-file 'configFiles.team-a\.yml=team-a.yml'.
configFiles: {}
# In place of those two: a ConfigMap of yours, with the key monitors.yml.
existingConfigMap: ""

# The chart makes no Secret, so that none is kept in Helm's history. Those named here must exist.
secrets:
  env: []    # each key becomes a variable, for ${KEY}
  files: []  # each key becomes a file, for ${file:/run/secrets/NAME/KEY}
env: []      # further variables, as in a pod's spec

replicas: 1
workers: 4  # monitors that each replica scans at once

migration:
  enabled: true  # `biasmon migrate`, before each install and upgrade
  activeDeadlineSeconds: 1800

# These two need the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  labels: {}  # those that your Prometheus selects
  interval: 15s
  scrapeTimeout: 10s
prometheusRule:
  enabled: false  # in one release only: the rules cover every exporter
  labels: {}
  grafanaUrl: ""  # where a notification's links lead
  runbookUrl: ""

resources:
  requests: {cpu: 250m, memory: 512Mi}
scratchSize: 4Gi  # the limit of /tmp, where rows that are joined across databases spill
extraVolumes: []  # such as a claim that holds logs
extraVolumeMounts: []

serviceAccountName: ""
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
