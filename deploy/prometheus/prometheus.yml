global:
  scrape_interval: 15s
  evaluation_interval: 15s
  # Where the links in a notification lead, as seen from the reader's browser.
  external_labels:
    biasmon_grafana_url: http://localhost:3000
    biasmon_runbook_url: http://localhost:9712/runbook

rule_files:
  - rules.yml

scrape_configs:
  # The rules select this job by name.
  - job_name: biasmon
    static_configs:
      - targets: ["exporter:9712"]

alerting:
  # As labels, the two addresses would make every alert a new one whenever they changed.
  alert_relabel_configs:
    - action: labeldrop
      regex: biasmon_(console|grafana|runbook)_url
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]
