# One file for every monitor. biasmon decides what is a breach; these rules only relay it, and
# watch the monitor itself. See docs/guides/set-up-paging.md.
#
# In annotations, a label enters a query through %+q and a group enters a sentence through %q,
# because a group's name is whatever text the log holds. Numbers come from a replica that has the
# alert, because another may have been scraped just before the scan that raised it.
groups:
  - name: biasmon
    interval: 15s
    rules:
      # When a scrape fails its gauges vanish, and Prometheus would send "resolved". So alerts read
      # this copy, which repeats itself for as long as the original can't be read. It is one rule,
      # so that a scrape can't land between two parts of the copy. Its five terms:
      #   1. the state, words and numbers of each firing alert;
      #   2. tickets, mutes, renames and health;
      #   3. the time of the reading, which stops in an outage and while the exporter's values are
      #      stale, so that no deadline passes unseen;
      #   4. the last copy, if its exporter is down and no other reports that monitor;
      #   5. the last copy, if no exporter is up, or none is listed.
      # Stale values are left out where another exporter has fresh ones.
      - record: biasmon:last_known
        expr: |
          (
            label_replace(
              {job="biasmon", __name__=~"biasmon_(alert_(firing|since_timestamp_seconds|message_info|cause_info|limit_low|limit_high|pooled_value)|metric_value)"},
              "gauge", "$1", "__name__", "biasmon_(.+)"
            ) and on (instance, monitor, facet, group, metric) biasmon_alert_firing{job="biasmon"} == 1
            or label_replace(
              {job="biasmon", __name__=~"biasmon_(alert_(ticket|ticket_info|muted)|monitor_renamed_info|facet_inferred|config_valid|scan_failures|last_error_info|notifications_waiting|(scan_deadline|data_deadline|last_error)_timestamp_seconds)"},
              "gauge", "$1", "__name__", "biasmon_(.+)"
            )
            or label_replace(
              biasmon_monitor_info{job="biasmon"} * on (instance) group_left () max by (instance) (
                biasmon_store_read_timestamp_seconds{job="biasmon"} and biasmon_store_stale == 1
              )
              or biasmon_monitor_info{job="biasmon"} * time(),
              "gauge", "read_at", "", ""
            )
            or (
              biasmon:last_known and on (instance) up{job="biasmon"} == 0
              unless on (monitor) biasmon_monitor_info{job="biasmon"}
            )
            or (biasmon:last_known unless on () up{job="biasmon"} == 1)
          )
          unless on (instance, monitor) (
            biasmon_monitor_info{job="biasmon"} and on (instance) biasmon_store_stale == 1
            and on (monitor) (biasmon_monitor_info{job="biasmon"} unless on (instance) biasmon_store_stale == 1)
          )

      # Alertmanager uses this to hold back the old name's "resolved", so it is sent first. It ends
      # if the name is used again.
      - alert: BiasmonRenamed
        expr: |
          max by (monitor, to) (biasmon:last_known{gauge="monitor_renamed_info"})
          unless on (monitor) biasmon:last_known{gauge="read_at"}
        labels: {severity: none}
        annotations:
          summary: '{{ $labels.monitor }} is now called {{ $labels.to }}.'
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmonrenamed'

      # These four have no `for`: the detector has already weighed the evidence. A mute keeps one
      # from starting, but never ends one, as that would send "resolved".
      - alert: BiasmonLimitBreached
        expr: |
          max by (monitor, owner, facet, group, metric, kind) (
            biasmon:last_known{gauge="alert_firing", kind="limit"}
          ) == 1
          unless on (monitor, facet, group, metric, kind) (
            biasmon:last_known{gauge="alert_muted"}
            unless on (monitor, facet, group, metric, kind) ALERTS{alertname="BiasmonLimitBreached"}
          )
        labels: {severity: page, topic: fairness}
        annotations:
          summary: &story |-
            {{ $of := printf "monitor=%+q, facet=%+q, group=%+q, metric=%+q, kind=%+q" $labels.monitor $labels.facet $labels.group $labels.metric $labels.kind -}}
            {{ $labels.monitor }}
            {{- if eq $labels.kind "limit" }} is outside its {{ $labels.metric }} limit
            {{- else if eq $labels.kind "drift" }} has drifted on {{ $labels.metric }}
            {{- else }} fails the {{ $labels.metric }} check{{ end }}
            {{- with $labels.facet }} for {{ . }}{{ end }}
            {{- if query (printf "biasmon:last_known{gauge='facet_inferred', monitor=%+q, facet=%+q}" $labels.monitor $labels.facet) }} (inferred){{ end }}
            {{- with $labels.group }} = {{ printf "%q" . }}{{ end }}
            {{- with query (printf "biasmon:last_known{gauge='alert_since_timestamp_seconds', %s}" $of) }}, since {{ (first . | value | toTime).Format "2006-01-02 15:04 UTC" }}{{ end }}.
            {{- with query (printf "biasmon:last_known{gauge='alert_message_info', %s}" $of) }} {{ first . | label "message" }}{{ end }}
            {{- with query (printf "biasmon:last_known{gauge='alert_cause_info', %s}" $of) }} {{ first . | label "cause" }}{{ end }} Owner: {{ $labels.owner }}.
          description: &evidence |-
            {{ $of := printf "monitor=%+q, facet=%+q, group=%+q, metric=%+q" $labels.monitor $labels.facet $labels.group $labels.metric -}}
            {{ $from := query (printf "biasmon:last_known{gauge='alert_firing', kind=%+q, %s} == 1" $labels.kind $of) | sortByLabel "instance" | first | label "instance" -}}
            {{ $of = printf "instance=%+q, kind=~'|%s', %s" $from $labels.kind $of -}}
            The alert rests on the evidence so far, not on the latest window alone. The latest value is
            {{- with query (printf "biasmon:last_known{gauge='metric_value', %s}" $of) }} {{ first . | value | printf "%.3f" }}{{ else }} undefined{{ end }}
            {{- with query (printf "biasmon:last_known{gauge='alert_limit_low', %s}" $of) }}; the lower limit is {{ first . | value | printf "%.4g" }}{{ end }}
            {{- with query (printf "biasmon:last_known{gauge='alert_limit_high', %s}" $of) }}; the upper limit is {{ first . | value | printf "%.4g" }}{{ end }}.
            {{- with query (printf "biasmon:last_known{gauge='alert_pooled_value', %s}" $of) }} Over recent windows together the value is {{ first . | value | printf "%.3f" }}.{{ end }}
          dashboard_url: &monitor_page |-
            {{ with $externalLabels.biasmon_console_url -}}
              {{ . }}/monitors/{{ urlquery $labels.monitor }}/alert?kind={{ $labels.kind }}&facet={{ urlquery $labels.facet }}&group={{ urlquery $labels.group }}&metric={{ urlquery $labels.metric }}
            {{- else -}}
              {{ or $externalLabels.biasmon_grafana_url "http://localhost:3000" }}/d/biasmon-monitor?var-monitor={{ urlquery $labels.monitor }}
            {{- end }}
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmonlimitbreached'

      - alert: BiasmonDrift
        expr: |
          max by (monitor, owner, facet, group, metric, kind) (
            biasmon:last_known{gauge="alert_firing", kind="drift"}
          ) == 1
          unless on (monitor, facet, group, metric, kind) (
            biasmon:last_known{gauge="alert_muted"}
            unless on (monitor, facet, group, metric, kind) ALERTS{alertname="BiasmonDrift"}
          )
        labels: {severity: page, topic: fairness}
        annotations:
          summary: *story
          description: *evidence
          dashboard_url: *monitor_page
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmondrift'

      - alert: BiasmonDataCheck
        expr: |
          max by (monitor, owner, facet, group, metric, kind) (
            biasmon:last_known{gauge="alert_firing", kind="data"}
          ) == 1
          unless on (monitor, facet, group, metric, kind) (
            biasmon:last_known{gauge="alert_muted"}
            unless on (monitor, facet, group, metric, kind) ALERTS{alertname="BiasmonDataCheck"}
          )
        labels: {severity: ticket, topic: data}
        annotations:
          summary: *story
          description: Its fairness metrics may mislead until this is mended. `biasmon alerts --firing -m {{ $labels.monitor }}` gives the figures that raised it.
          dashboard_url: *monitor_page
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmondatacheck'

      - alert: BiasmonPastIncident
        expr: |
          max by (monitor, owner, facet, group, metric, kind) (
            biasmon:last_known{gauge="alert_ticket"}
          ) == 1
          unless on (monitor, facet, group, metric, kind) (
            biasmon:last_known{gauge="alert_muted"}
            unless on (monitor, facet, group, metric, kind) ALERTS{alertname="BiasmonPastIncident"}
          )
        labels: {severity: ticket, topic: review}
        annotations:
          summary: |-
            {{ $of := printf "monitor=%+q, facet=%+q, group=%+q, metric=%+q, kind=%+q" $labels.monitor $labels.facet $labels.group $labels.metric $labels.kind -}}
            {{ $labels.monitor }} had a {{ $labels.kind }} incident on {{ $labels.metric }}
            {{- with $labels.facet }} for {{ . }}{{ end }}
            {{- if query (printf "biasmon:last_known{gauge='facet_inferred', monitor=%+q, facet=%+q}" $labels.monitor $labels.facet) }} (inferred){{ end }}
            {{- with $labels.group }} = {{ printf "%q" . }}{{ end }} that was over before it was found.
            {{- range query (printf "max by (message) (biasmon:last_known{gauge='alert_ticket_info', %s})" $of) | sortByLabel "message" }} {{ label "message" . }}{{ end }} Owner: {{ $labels.owner }}.
          description: Review it in `biasmon alerts -m {{ $labels.monitor }}`, then close it with `biasmon ack {{ $labels.monitor }} --note TEXT`.
          dashboard_url: *monitor_page
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmonpastincident'

      # When each of those was last muted, for as long as it fires.
      - record: biasmon:last_muted
        expr: |
          (
            max without (alertname, alertstate) (ALERTS{alertname=~"Biasmon(LimitBreached|Drift|DataCheck|PastIncident)"}) * time()
            and on (monitor, facet, group, metric, kind) biasmon:last_known{gauge="alert_muted"}
            or biasmon:last_muted
          )
          and ignoring (alertname, alertstate) ALERTS{alertname=~"Biasmon(LimitBreached|Drift|DataCheck|PastIncident)"}

      # Alertmanager uses this to hold back an alert that was firing before its mute.
      - alert: BiasmonMuted
        expr: biasmon:last_muted and on (monitor, facet, group, metric, kind) biasmon:last_known{gauge="alert_muted"}
        labels: {severity: none}
        annotations:
          summary: An alert of {{ $labels.monitor }} on {{ $labels.metric }} is muted.
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmonmuted'

      # Alertmanager remembers that it sent the alert before the mute, and would wait to repeat it.
      # This one joins its group, which is news. The label makes each mute's end a new alert.
      - alert: BiasmonUnmuted
        expr: biasmon:last_muted unless on (monitor, facet, group, metric, kind) biasmon:last_known{gauge="alert_muted"}
        labels:
          muted_until: '{{ ($value | toTime).Format "2006-01-02 15:04:05 UTC" }}'
        annotations:
          summary: |-
            The mute of {{ $labels.monitor }} on {{ $labels.metric }}
            {{- with $labels.facet }} for {{ . }}{{ end }}
            {{- with $labels.group }} = {{ printf "%q" . }}{{ end }} ended at {{ ($value | toTime).Format "2006-01-02 15:04 UTC" }}.
          description: The alert that it held back had not ended by then.
          dashboard_url: *monitor_page
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmonunmuted'

      # `for` gives a new monitor's first scan, or the scan after an outage, time to finish.
      # Scans that fail become scans that are missed, so both are one alert, and page once.
      - alert: BiasmonScanStale
        expr: |
          max by (monitor, owner) (biasmon:last_known{gauge="read_at"})
          > on (monitor) group_left ()
          max by (monitor) (biasmon:last_known{gauge="scan_deadline_timestamp_seconds"})
          or (
            max by (monitor, owner) (biasmon:last_known{gauge="read_at"})
            and on (monitor) biasmon:last_known{gauge="scan_failures"} >= 3
          )
        for: 10m
        labels: {severity: page, topic: freshness}
        annotations:
          summary: |-
            {{ $of := printf "monitor=%+q" $labels.monitor -}}
            {{ $failures := query (printf "max(biasmon:last_known{gauge='scan_failures', %s}) > 0" $of) -}}
            {{ $labels.monitor }}
            {{- with query (printf "0 < max(biasmon:last_known{gauge='scan_deadline_timestamp_seconds', %s}) < max(biasmon:last_known{gauge='read_at', %s})" $of $of) }} has missed three scans: one had to succeed by {{ (first . | value | toTime).Format "2006-01-02 15:04 UTC" }}.
            {{- else }}{{ if $failures }} can't be scanned
              {{- with query (printf "ALERTS_FOR_STATE{alertname='BiasmonScanStale', %s}" $of) }}, since {{ (first . | value | toTime).Format "2006-01-02 15:04 UTC" }}{{ end }}.
            {{- else }} has never been scanned.{{ end }}{{ end }}
            {{- with $failures }} Failed scans in a row: {{ first . | value }}.
              {{- with query (printf "max(biasmon:last_known{gauge='last_error_timestamp_seconds', %s})" $of) }} The last was at {{ (first . | value | toTime).Format "2006-01-02 15:04 UTC" }}.{{ end }}
              {{- with query (printf "biasmon:last_known{gauge='last_error_info', %s}" $of) }} {{ first . | label "error" }}{{ end }}
            {{- end }} Owner: {{ $labels.owner }}.
          description: Until a scan succeeds, none of its limit, drift or data alerts can start or end.
          dashboard_url: *monitor_page
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmonscanstale'

      # `for` is the longer of the two, so that a stopped scanner never shows as missing data. It
      # yields only once that alert fires, so that no all-clear goes out between them.
      - alert: BiasmonDataStale
        expr: |
          max by (monitor, owner) (biasmon:last_known{gauge="read_at"})
          > on (monitor) group_left ()
          max by (monitor) (biasmon:last_known{gauge="data_deadline_timestamp_seconds"})
          unless on (monitor) ALERTS{alertname="BiasmonScanStale", alertstate="firing"}
        for: 15m
        labels: {severity: page, topic: freshness}
        annotations:
          summary: |-
            {{ $labels.monitor }} has no new decisions
            {{- with query (printf "max(biasmon:last_known{gauge='data_deadline_timestamp_seconds', monitor=%+q})" $labels.monitor) }}: a window with rows was due by {{ (first . | value | toTime).Format "2006-01-02 15:04 UTC" }}{{ end }}. Owner: {{ $labels.owner }}.
          description: If the model is still deciding, its decisions are not reaching the log that is monitored.
          dashboard_url: *monitor_page
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmondatastale'

      - alert: BiasmonConfigInvalid
        expr: |
          max by (monitor, owner) (biasmon:last_known{gauge="read_at"})
          and on (monitor) biasmon:last_known{gauge="config_valid"} == 0
        for: 10m
        labels: {severity: ticket, topic: config}
        annotations:
          summary: |-
            The configuration of {{ $labels.monitor }} can't be loaded
            {{- with query (printf "ALERTS_FOR_STATE{alertname='BiasmonConfigInvalid', monitor=%+q}" $labels.monitor) }}, since {{ (first . | value | toTime).Format "2006-01-02 15:04 UTC" }}{{ end }}. Owner: {{ $labels.owner }}.
          description: Its alerts keep their state, but its scans may have stopped. `biasmon check -m {{ $labels.monitor }}` names the fault.
          dashboard_url: *monitor_page
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmonconfiginvalid'

      # One for each owner, whose monitors share their addresses. It doesn't start while the scanner
      # or the exporter is known to be down, which would explain it.
      - alert: BiasmonNotificationsStuck
        expr: |
          count by (owner) (
            max by (monitor, owner) (biasmon:last_known{gauge="read_at"})
            and on (monitor) biasmon:last_known{gauge="notifications_waiting"} > 0
            unless on (monitor) (
              (
                biasmon:last_known{gauge="read_at"} and on () ALERTS{alertname=~"BiasmonExporter(Down|Absent)", alertstate="firing"}
                or ALERTS{alertname="BiasmonScanStale", alertstate="firing"}
              )
              unless on (owner) ALERTS{alertname="BiasmonNotificationsStuck", alertstate="firing"}
            )
          )
        for: 30m
        labels: {severity: page, topic: delivery}
        annotations:
          summary: |-
            Messages to {{ $labels.owner }} under `notify` are not being delivered
            {{- with query (printf "ALERTS_FOR_STATE{alertname='BiasmonNotificationsStuck', owner=%+q}" $labels.owner) }}, since {{ (first . | value | toTime).Format "2006-01-02 15:04 UTC" }}{{ end }}. Monitors with messages waiting: {{ $value }}.
          description: They are kept and tried again. Until then, their owner may not know of an alert.
          dashboard_url: &fleet_page '{{ with $externalLabels.biasmon_console_url }}{{ . }}/{{ else }}{{ or $externalLabels.biasmon_grafana_url "http://localhost:3000" }}/d/biasmon-fleet{{ end }}'
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmonnotificationsstuck'

      # The second term is for an exporter that is down or stale while no other covers its monitors.
      # They are one alert, because a failing store can cause each in turn.
      - alert: BiasmonExporterDown
        expr: |
          max by (job) (up{job="biasmon"}) == 0
          or max by (job) (
            (up{job="biasmon"} == 0 or biasmon_store_stale{job="biasmon"} == 1)
            and on (instance) biasmon:last_known{gauge="read_at"}
          )
        for: 5m
        labels: {severity: page, topic: exporter}
        annotations:
          summary: |-
            {{ if query "biasmon_store_stale{job='biasmon'} == 1" }}biasmon's gauges are stale, as its store doesn't answer in time
            {{- else }}The biasmon exporter is down, or can't read its store{{ end }}
            {{- with query "ALERTS_FOR_STATE{alertname='BiasmonExporterDown'}" }}, since {{ (first . | value | toTime).Format "2006-01-02 15:04 UTC" }}{{ end }}.
          description: &frozen Until a scrape brings fresh values, alerts that were firing stay firing, and no other can start.
          dashboard_url: *fleet_page
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmonexporterdown'

      - alert: BiasmonExporterAbsent
        expr: absent(up{job="biasmon"})
        for: 5m
        labels: {severity: page, topic: exporter}
        annotations:
          summary: |-
            Prometheus has no target in the job biasmon
            {{- with query "ALERTS_FOR_STATE{alertname='BiasmonExporterAbsent'}" }}, since {{ (first . | value | toTime).Format "2006-01-02 15:04 UTC" }}{{ end }}.
          description: *frozen
          dashboard_url: *fleet_page
          runbook_url: '{{ or $externalLabels.biasmon_runbook_url "http://localhost:9712/runbook" }}#biasmonexporterabsent'
