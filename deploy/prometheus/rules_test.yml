# Run with: promtool test rules deploy/prometheus/rules_test.yml
# A value is one a minute. `stale` is what Prometheus writes when a series leaves a scrape.
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: A limit alert gives the model, group, metric, value and limit, even with no message from the exporter
    interval: 1m
    input_series:
      - series: &up up{job="biasmon", instance="a"}
        values: 1x5
      - series: &di_firing biasmon_alert_firing{job="biasmon", instance="a", monitor="loans", owner="risk", facet="race", group="black", metric="DI", kind="limit"}
        values: 0 1 1 1 0 0
      - series: &di_value biasmon_metric_value{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DI"}
        values: 0.95 0.6664 0.6664 stale 0.95 0.95
      - series: &di_limit biasmon_alert_limit_low{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DI", kind="limit"}
        values: 0.8x5
      - series: &di_pooled biasmon_alert_pooled_value{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DI", kind="limit"}
        values: 0.63x5
      # Another group's value, and the same metric's drift range, must not be quoted.
      - series: biasmon_metric_value{job="biasmon", instance="a", monitor="loans", facet="race", group="asian", metric="DI"}
        values: 1.1x5
      - series: biasmon_alert_limit_high{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DI", kind="drift"}
        values: 1.05x5
    alert_rule_test:
      - {eval_time: 0m, alertname: BiasmonLimitBreached, exp_alerts: []}
      - eval_time: 1m
        alertname: BiasmonLimitBreached
        exp_alerts: &di_alert
          - exp_labels: &di_labels {monitor: loans, owner: risk, facet: race, group: black, metric: DI, kind: limit, severity: page, topic: fairness}
            exp_annotations:
              summary: &bare 'loans is outside its DI limit for race = "black". Owner: risk.'
              description: &pooled The alert rests on the evidence so far, not on the latest window alone. The latest value is 0.666; the lower limit is 0.8. Over recent windows together the value is 0.630.
              dashboard_url: &loans_page http://localhost:3000/d/biasmon-monitor?var-monitor=loans
              runbook_url: &limit_runbook http://localhost:9712/runbook#biasmonlimitbreached
      - eval_time: 3m
        alertname: BiasmonLimitBreached
        exp_alerts:
          - exp_labels: *di_labels
            exp_annotations:
              summary: *bare
              description: The alert rests on the evidence so far, not on the latest window alone. The latest value is undefined; the lower limit is 0.8. Over recent windows together the value is 0.630.
              dashboard_url: *loans_page
              runbook_url: *limit_runbook
      - {eval_time: 4m, alertname: BiasmonLimitBreached, exp_alerts: []}

  - name: An alert on an inferred facet says so
    interval: 1m
    input_series:
      - {series: *up, values: "1"}
      - {series: *di_firing, values: "1"}
      - {series: *di_value, values: "0.6664"}
      - {series: *di_limit, values: "0.8"}
      - {series: *di_pooled, values: "0.63"}
      - series: biasmon_facet_inferred{job="biasmon", instance="a", monitor="loans", facet="race"}
        values: "1"
    alert_rule_test:
      - eval_time: 0m
        alertname: BiasmonLimitBreached
        exp_alerts:
          - exp_labels: *di_labels
            exp_annotations:
              summary: 'loans is outside its DI limit for race (inferred) = "black". Owner: risk.'
              description: *pooled
              dashboard_url: *loans_page
              runbook_url: *limit_runbook

  - name: With a console, the link leads to the alert's page
    interval: 1m
    external_labels: {biasmon_console_url: https://biasmon.example}
    input_series:
      - {series: *up, values: "1"}
      - series: biasmon_alert_firing{job="biasmon", instance="a", monitor="loans", owner="risk", facet="age", group="62+", metric="DI", kind="limit"}
        values: "1"
    alert_rule_test:
      - eval_time: 0m
        alertname: BiasmonLimitBreached
        exp_alerts:
          - exp_labels: {monitor: loans, owner: risk, facet: age, group: 62+, metric: DI, kind: limit, severity: page, topic: fairness}
            exp_annotations:
              summary: 'loans is outside its DI limit for age = "62+". Owner: risk.'
              description: The alert rests on the evidence so far, not on the latest window alone. The latest value is undefined.
              dashboard_url: https://biasmon.example/monitors/loans/alert?kind=limit&facet=age&group=62%2B&metric=DI
              runbook_url: http://localhost:9712/runbook#biasmonlimitbreached

  - name: Upper and two-sided limits read well, with any text as a group, and links follow the external labels
    interval: 1m
    external_labels:
      biasmon_grafana_url: https://grafana.example
      biasmon_runbook_url: https://wiki.example/bias
    input_series:
      - {series: *up, values: "1"}
      - series: biasmon_alert_firing{job="biasmon", instance="a", monitor="prêts", owner="risk", facet="sex & origin", group="女 & \"O'Neil\"\n\\ }} %s \ufffd", metric="EO", kind="limit"}
        values: "1"
      - series: biasmon_metric_value{job="biasmon", instance="a", monitor="prêts", facet="sex & origin", group="女 & \"O'Neil\"\n\\ }} %s \ufffd", metric="EO"}
        values: "0.25"
      - series: biasmon_alert_limit_high{job="biasmon", instance="a", monitor="prêts", facet="sex & origin", group="女 & \"O'Neil\"\n\\ }} %s \ufffd", metric="EO", kind="limit"}
        values: "0.1"
      - series: biasmon_alert_firing{job="biasmon", instance="a", monitor="prêts", owner="risk", facet="age", group="62+", metric="DPPL", kind="limit"}
        values: "1"
      - series: biasmon_metric_value{job="biasmon", instance="a", monitor="prêts", facet="age", group="62+", metric="DPPL"}
        values: "0"
      - series: biasmon_alert_limit_low{job="biasmon", instance="a", monitor="prêts", facet="age", group="62+", metric="DPPL", kind="limit"}
        values: "-0.1"
      - series: biasmon_alert_limit_high{job="biasmon", instance="a", monitor="prêts", facet="age", group="62+", metric="DPPL", kind="limit"}
        values: "0.0625"
    alert_rule_test:
      - eval_time: 0m
        alertname: BiasmonLimitBreached
        exp_alerts:
          - exp_labels: {monitor: prêts, owner: risk, facet: sex & origin, group: "女 & \"O'Neil\"\n\\ }} %s \ufffd", metric: EO, kind: limit, severity: page, topic: fairness}
            exp_annotations:
              summary: 'prêts is outside its EO limit for sex & origin = "女 & \"O''Neil\"\n\\ }} %s �". Owner: risk.'
              description: The alert rests on the evidence so far, not on the latest window alone. The latest value is 0.250; the upper limit is 0.1.
              dashboard_url: https://grafana.example/d/biasmon-monitor?var-monitor=pr%C3%AAts
              runbook_url: https://wiki.example/bias#biasmonlimitbreached
          - exp_labels: {monitor: prêts, owner: risk, facet: age, group: 62+, metric: DPPL, kind: limit, severity: page, topic: fairness}
            exp_annotations:
              summary: 'prêts is outside its DPPL limit for age = "62+". Owner: risk.'
              description: The alert rests on the evidence so far, not on the latest window alone. The latest value is 0.000; the lower limit is -0.1; the upper limit is 0.0625.
              dashboard_url: https://grafana.example/d/biasmon-monitor?var-monitor=pr%C3%AAts
              runbook_url: https://wiki.example/bias#biasmonlimitbreached

  - name: A drift alert gives the range around the baseline
    interval: 1m
    input_series:
      - {series: *up, values: "1"}
      - series: biasmon_alert_firing{job="biasmon", instance="a", monitor="loans", owner="risk", facet="race", group="black", metric="DPPL", kind="drift"}
        values: "1"
      - series: biasmon_metric_value{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DPPL"}
        values: "0.207"
      - series: biasmon_alert_limit_low{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DPPL", kind="drift"}
        values: "-0.03012"
      - series: biasmon_alert_limit_high{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DPPL", kind="drift"}
        values: "0.03688"
      - series: biasmon_alert_firing{job="biasmon", instance="a", monitor="loans", owner="risk", facet="race", group="black", metric="EO", kind="drift"}
        values: "1"
      - series: biasmon_alert_message_info{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="EO", kind="drift", message="EO (its TPR_GAP) for race = black against white is 0.210; the evidence so far puts it above 0.071, the edge of the range around its baseline of 0.010."}
        values: "1"
    alert_rule_test:
      - {eval_time: 0m, alertname: BiasmonLimitBreached, exp_alerts: []}
      - eval_time: 0m
        alertname: BiasmonDrift
        exp_alerts:
          - exp_labels: {monitor: loans, owner: risk, facet: race, group: black, metric: DPPL, kind: drift, severity: page, topic: fairness}
            exp_annotations:
              summary: 'loans has drifted on DPPL for race = "black". Owner: risk.'
              description: The alert rests on the evidence so far, not on the latest window alone. The latest value is 0.207; the lower limit is -0.03012; the upper limit is 0.03688.
              dashboard_url: *loans_page
              runbook_url: http://localhost:9712/runbook#biasmondrift
          - exp_labels: {monitor: loans, owner: risk, facet: race, group: black, metric: EO, kind: drift, severity: page, topic: fairness}
            exp_annotations:
              summary: 'loans has drifted on EO for race = "black". EO (its TPR_GAP) for race = black against white is 0.210; the evidence so far puts it above 0.071, the edge of the range around its baseline of 0.010. Owner: risk.'
              description: The alert rests on the evidence so far, not on the latest window alone. The latest value is undefined.
              dashboard_url: *loans_page
              runbook_url: http://localhost:9712/runbook#biasmondrift

  - name: A healthy monitor with a group on watch raises nothing
    interval: 1m
    input_series:
      - {series: *up, values: 1x30}
      - series: &info biasmon_monitor_info{job="biasmon", instance="a", monitor="loans", owner="risk"}
        values: 1x30
      - series: &valid biasmon_config_valid{job="biasmon", instance="a", monitor="loans"}
        values: 1x30
      - series: &scan_deadline biasmon_scan_deadline_timestamp_seconds{job="biasmon", instance="a", monitor="loans"}
        values: 180+60x30
      - series: &data_deadline biasmon_data_deadline_timestamp_seconds{job="biasmon", instance="a", monitor="loans"}
        values: 86400x30
      - {series: *di_firing, values: 0x30}
      - {series: *di_value, values: 0.7x30}
      - {series: *di_limit, values: 0.8x30}
      - series: biasmon_alert_watch{job="biasmon", instance="a", monitor="loans", owner="risk", facet="race", group="black", metric="DI", kind="limit"}
        values: 1x30
    promql_expr_test:
      - {eval_time: 30m, expr: "count_over_time(ALERTS[1h])", exp_samples: []}

  - name: A data check is a ticket, with the figures that raised it
    interval: 1m
    input_series:
      - {series: *up, values: "1"}
      - series: biasmon_alert_firing{job="biasmon", instance="a", monitor="loans", owner="risk", facet="race", metric="ATTRIBUTE_COVERAGE", kind="data"}
        values: "1"
      - series: biasmon_alert_message_info{job="biasmon", instance="a", monitor="loans", facet="race", metric="ATTRIBUTE_COVERAGE", kind="data", message="61.2% of rows have a known race; 99.0% is usual."}
        values: "1"
      - series: biasmon_alert_firing{job="biasmon", instance="a", monitor="loans", owner="risk", metric="INVALID_DECISIONS", kind="data"}
        values: "1"
      - series: biasmon_alert_message_info{job="biasmon", instance="a", monitor="loans", metric="INVALID_DECISIONS", kind="data", message="12.5% of decisions are invalid; the limit is 1.0%."}
        values: "1"
      - series: biasmon_alert_since_timestamp_seconds{job="biasmon", instance="a", monitor="loans", metric="INVALID_DECISIONS", kind="data"}
        values: "86400"
      - series: biasmon_alert_firing{job="biasmon", instance="a", monitor="loans", owner="risk", facet="sex", group="f", metric="NEW_GROUP", kind="data"}
        values: "1"
    alert_rule_test:
      - eval_time: 0m
        alertname: BiasmonDataCheck
        exp_alerts:
          - &coverage_alert
            exp_labels: {monitor: loans, owner: risk, facet: race, metric: ATTRIBUTE_COVERAGE, kind: data, severity: ticket, topic: data}
            exp_annotations:
              summary: "loans fails the ATTRIBUTE_COVERAGE check for race. 61.2% of rows have a known race; 99.0% is usual. Owner: risk."
              <<: &data_check
                description: Its fairness metrics may mislead until this is mended. `biasmon alerts --firing -m loans` gives the figures that raised it.
                dashboard_url: *loans_page
                runbook_url: http://localhost:9712/runbook#biasmondatacheck
          - exp_labels: {monitor: loans, owner: risk, metric: INVALID_DECISIONS, kind: data, severity: ticket, topic: data}
            exp_annotations:
              summary: "loans fails the INVALID_DECISIONS check, since 1970-01-02 00:00 UTC. 12.5% of decisions are invalid; the limit is 1.0%. Owner: risk."
              <<: *data_check
          - exp_labels: {monitor: loans, owner: risk, facet: sex, group: f, metric: NEW_GROUP, kind: data, severity: ticket, topic: data}
            exp_annotations:
              summary: 'loans fails the NEW_GROUP check for sex = "f". Owner: risk.'
              <<: *data_check

  - name: An incident found after it ended is a ticket, through an outage, until it is acknowledged
    interval: 1m
    input_series:
      - {series: *up, values: 1 0x19 1}
      - {series: *info, values: 1 stale _x19 1}
      - series: biasmon_alert_ticket_info{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DI", kind="limit", message="From 1 to 3 March, DI was 0.5."}
        values: 1 stale
      - series: biasmon_alert_ticket_info{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DI", kind="limit", message="From 7 to 9 March, DI was 0.6."}
        values: 1 stale
      - series: &di_ticket biasmon_alert_ticket{job="biasmon", instance="a", monitor="loans", owner="risk", facet="race", group="black", metric="DI", kind="limit"}
        values: 1 stale
      - series: biasmon_alert_ticket{job="biasmon", instance="a", monitor="loans", owner="risk", metric="INVALID_DECISIONS", kind="data"}
        values: 1 stale
    alert_rule_test:
      - eval_time: 20m
        alertname: BiasmonPastIncident
        exp_alerts:
          - exp_labels: {monitor: loans, owner: risk, facet: race, group: black, metric: DI, kind: limit, severity: ticket, topic: review}
            exp_annotations:
              summary: 'loans had a limit incident on DI for race = "black" that was over before it was found. From 1 to 3 March, DI was 0.5. From 7 to 9 March, DI was 0.6. Owner: risk.'
              <<: &past_incident
                description: Review it in `biasmon alerts -m loans`, then close it with `biasmon ack loans --note TEXT`.
                dashboard_url: *loans_page
                runbook_url: http://localhost:9712/runbook#biasmonpastincident
          - exp_labels: {monitor: loans, owner: risk, metric: INVALID_DECISIONS, kind: data, severity: ticket, topic: review}
            exp_annotations:
              summary: "loans had a data incident on INVALID_DECISIONS that was over before it was found. Owner: risk."
              <<: *past_incident
      - {eval_time: 21m, alertname: BiasmonPastIncident, exp_alerts: []}

  - name: A day's store outage resolves nothing and blames no scanner, and the first good scrape can resolve
    interval: 1m
    input_series:
      - {series: *up, values: 1 0x1439 1 1}
      - {series: *info, values: 1 stale _x1439 1 1}
      - {series: *di_firing, values: 1 stale _x1439 1 0}
      - {series: *di_value, values: 0.6664 stale _x1439 0.6664 0.9}
      - {series: *di_limit, values: 0.8 stale _x1439 0.8 0.8}
      - {series: *di_pooled, values: 0.63 stale _x1439 0.63 0.63}
      - {series: *scan_deadline, values: 180 stale _x1439 180 90000}
      - {series: *data_deadline, values: 600 stale _x1439 600 90000}
    alert_rule_test:
      - {eval_time: 5m, alertname: BiasmonExporterDown, exp_alerts: []}
      - eval_time: 6m
        alertname: BiasmonExporterDown
        exp_alerts: &exporter_down
          - exp_labels: {job: biasmon, severity: page, topic: exporter}
            exp_annotations:
              summary: The biasmon exporter is down, or can't read its store, since 1970-01-01 00:01 UTC.
              description: &frozen Until a scrape brings fresh values, alerts that were firing stay firing, and no other can start.
              dashboard_url: http://localhost:3000/d/biasmon-fleet
              runbook_url: http://localhost:9712/runbook#biasmonexporterdown
      - {eval_time: 24h, alertname: BiasmonLimitBreached, exp_alerts: *di_alert}
    promql_expr_test:
      # The minutes that each alert has fired: the breach at every one from 0 to 1441.
      - eval_time: 24h2m
        expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[2d]))
        exp_samples:
          - {labels: '{alertname="BiasmonLimitBreached"}', value: 1442}
          - {labels: '{alertname="BiasmonExporterDown"}', value: 1435}
      - {eval_time: 24h2m, expr: ALERTS, exp_samples: []}

  - name: Removing a monitor resolves its alerts at once, even if it was the only one
    interval: 1m
    input_series:
      - {series: *up, values: 1x20}
      - {series: *info, values: 1x15 stale}
      - {series: *di_firing, values: 1x15 stale}
      - {series: *scan_deadline, values: 60x15 stale}
    promql_expr_test:
      - {eval_time: 15m, expr: 'count(ALERTS{alertstate="firing"})', exp_samples: [{labels: "{}", value: 2}]}
      - {eval_time: 16m, expr: ALERTS, exp_samples: []}

  - name: Losing the target resolves nothing, until an exporter at a new address reports
    interval: 1m
    input_series:
      - {series: *up, values: 1 stale}
      - {series: *info, values: 1 stale}
      - {series: *di_firing, values: 1 stale}
      - {series: *di_value, values: 0.6664 stale}
      - {series: *di_limit, values: 0.8 stale}
      - {series: *di_pooled, values: 0.63 stale}
      - series: &up_b up{job="biasmon", instance="b"}
        values: _x31 1
    alert_rule_test:
      - {eval_time: 5m, alertname: BiasmonExporterAbsent, exp_alerts: []}
      - eval_time: 6m
        alertname: BiasmonExporterAbsent
        exp_alerts:
          - exp_labels: {job: biasmon, severity: page, topic: exporter}
            exp_annotations:
              summary: Prometheus has no target in the job biasmon, since 1970-01-01 00:01 UTC.
              description: *frozen
              dashboard_url: http://localhost:3000/d/biasmon-fleet
              runbook_url: http://localhost:9712/runbook#biasmonexporterabsent
      - {eval_time: 30m, alertname: BiasmonLimitBreached, exp_alerts: *di_alert}
    promql_expr_test:
      - {eval_time: 31m, expr: ALERTS, exp_samples: []}

  - name: Two replicas raise each alert once, and a dead one neither pages nor holds an alert open
    interval: 1m
    input_series:
      - {series: *up, values: 1x20 0x10}
      - {series: *info, values: 1x20 stale}
      - {series: *di_firing, values: 1x20 stale}
      - {series: *di_value, values: 0.6664x20 stale}
      - {series: *di_limit, values: 0.8x20 stale}
      - {series: *di_pooled, values: 0.63x20 stale}
      - {series: *scan_deadline, values: 60x20 stale}
      - {series: *valid, values: 0x20 stale}
      - {series: *up_b, values: 1x30}
      - series: biasmon_monitor_info{job="biasmon", instance="b", monitor="loans", owner="risk"}
        values: 1x30
      - series: biasmon_alert_firing{job="biasmon", instance="b", monitor="loans", owner="risk", facet="race", group="black", metric="DI", kind="limit"}
        values: 1x29 0
      - series: biasmon_scan_deadline_timestamp_seconds{job="biasmon", instance="b", monitor="loans"}
        values: 60x29 9000
      - series: biasmon_config_valid{job="biasmon", instance="b", monitor="loans"}
        values: 0x29 1
    alert_rule_test:
      - {eval_time: 20m, alertname: BiasmonLimitBreached, exp_alerts: *di_alert}
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: &one_of_each
          - {labels: '{alertname="BiasmonLimitBreached"}', value: 1}
          - {labels: '{alertname="BiasmonScanStale"}', value: 1}
          - {labels: '{alertname="BiasmonConfigInvalid"}', value: 1}
      - {eval_time: 29m, expr: count by (alertname) (ALERTS), exp_samples: *one_of_each}
      - {eval_time: 30m, expr: ALERTS, exp_samples: []}

  - name: A replica that is one scan behind doesn't supply the numbers
    interval: 1m
    input_series:
      - {series: *up, values: "1"}
      - {series: *di_firing, values: "0"}
      - series: biasmon_alert_firing{job="biasmon", instance="a", monitor="loans", owner="risk", facet="race", group="black", metric="DI", kind="drift"}
        values: "1"
      - {series: *di_value, values: "0.85"}
      - {series: *di_limit, values: "0.8"}
      - {series: *up_b, values: "1"}
      - series: biasmon_alert_firing{job="biasmon", instance="b", monitor="loans", owner="risk", facet="race", group="black", metric="DI", kind="limit"}
        values: "1"
      - series: biasmon_metric_value{job="biasmon", instance="b", monitor="loans", facet="race", group="black", metric="DI"}
        values: "0.6664"
      - series: biasmon_alert_limit_low{job="biasmon", instance="b", monitor="loans", facet="race", group="black", metric="DI", kind="limit"}
        values: "0.8"
      - series: biasmon_alert_pooled_value{job="biasmon", instance="b", monitor="loans", facet="race", group="black", metric="DI", kind="limit"}
        values: "0.63"
      - series: biasmon_alert_firing{job="biasmon", instance="b", monitor="loans", owner="risk", facet="race", metric="ATTRIBUTE_COVERAGE", kind="data"}
        values: "1"
      - series: biasmon_alert_message_info{job="biasmon", instance="b", monitor="loans", facet="race", metric="ATTRIBUTE_COVERAGE", kind="data", message="61.2% of rows have a known race; 99.0% is usual."}
        values: "1"
    alert_rule_test:
      - {eval_time: 0m, alertname: BiasmonLimitBreached, exp_alerts: *di_alert}
      - {eval_time: 0m, alertname: BiasmonDataCheck, exp_alerts: [*coverage_alert]}

  - name: An exporter with other monitors doesn't stand in for one that is down
    interval: 1m
    input_series:
      - {series: *up, values: 1 0x30}
      - {series: *info, values: 1 stale}
      - {series: *di_firing, values: 1 stale}
      - {series: *di_value, values: 0.6664 stale}
      - {series: *di_limit, values: 0.8 stale}
      - {series: *di_pooled, values: 0.63 stale}
      - {series: *up_b, values: 1x30}
      - series: biasmon_monitor_info{job="biasmon", instance="b", monitor="hiring", owner="people"}
        values: 1x30
    alert_rule_test:
      - {eval_time: 30m, alertname: BiasmonLimitBreached, exp_alerts: *di_alert}
      - {eval_time: 30m, alertname: BiasmonExporterDown, exp_alerts: *exporter_down}

  - name: A stopped scanner is a stale scan and never stale data, and stays one through an outage
    interval: 1m
    input_series:
      - {series: *up, values: 1x30 0x28 1}
      - {series: *info, values: 1x30 stale _x28 1}
      - {series: *scan_deadline, values: 120x30 stale _x28 9000}
      - {series: *data_deadline, values: 120x30 stale _x28 9000}
    alert_rule_test:
      - {eval_time: 12m, alertname: BiasmonScanStale, exp_alerts: []}
      - eval_time: 13m
        alertname: BiasmonScanStale
        exp_alerts: &scan_stale
          - exp_labels: &freshness {monitor: loans, owner: risk, severity: page, topic: freshness}
            exp_annotations:
              summary: "loans has missed three scans: one had to succeed by 1970-01-01 00:02 UTC. Owner: risk."
              <<: &stale_scan
                description: Until a scan succeeds, none of its limit, drift or data alerts can start or end.
                dashboard_url: *loans_page
                runbook_url: http://localhost:9712/runbook#biasmonscanstale
      - {eval_time: 30m, alertname: BiasmonDataStale, exp_alerts: []}
      - {eval_time: 59m, alertname: BiasmonScanStale, exp_alerts: *scan_stale}
      - {eval_time: 60m, alertname: BiasmonScanStale, exp_alerts: []}

  - name: A monitor that was never scanned says so
    interval: 1m
    input_series:
      - {series: *up, values: 1x11}
      - {series: *info, values: 1x11}
      - {series: *scan_deadline, values: 0x11}
    alert_rule_test:
      - eval_time: 11m
        alertname: BiasmonScanStale
        exp_alerts:
          - exp_labels: *freshness
            exp_annotations:
              summary: "loans has never been scanned. Owner: risk."
              <<: *stale_scan

  - name: Scans that find no rows are stale data, which gives way to a stale scan with no gap
    interval: 1m
    input_series:
      - {series: *up, values: 1x40}
      - {series: *info, values: 1x40}
      - {series: *scan_deadline, values: 1500x40}
      - {series: *data_deadline, values: 240x40}
    alert_rule_test:
      - {eval_time: 19m, alertname: BiasmonDataStale, exp_alerts: []}
      - eval_time: 20m
        alertname: BiasmonDataStale
        exp_alerts: &data_stale
          - exp_labels: *freshness
            exp_annotations:
              summary: "loans has no new decisions: a window with rows was due by 1970-01-01 00:04 UTC. Owner: risk."
              description: If the model is still deciding, its decisions are not reaching the log that is monitored.
              dashboard_url: *loans_page
              runbook_url: http://localhost:9712/runbook#biasmondatastale
      - {eval_time: 35m, alertname: BiasmonDataStale, exp_alerts: *data_stale}
    promql_expr_test:
      - eval_time: 36m
        expr: count by (alertname, alertstate) (ALERTS)
        exp_samples:
          - {labels: '{alertname="BiasmonScanStale", alertstate="firing"}', value: 1}

  - name: A monitor that ends has no deadlines, so its staleness resolves and never returns
    interval: 1m
    input_series:
      - {series: *up, values: 1x60}
      - {series: *info, values: 1x60}
      - {series: *scan_deadline, values: 2000x30 stale}
      - {series: *data_deadline, values: 240x20 stale}
    alert_rule_test:
      - {eval_time: 20m, alertname: BiasmonDataStale, exp_alerts: *data_stale}
      - {eval_time: 22m, alertname: BiasmonDataStale, exp_alerts: []}
    promql_expr_test:
      - {eval_time: 60m, expr: ALERTS, exp_samples: []}

  - name: A configuration that stays broken is a ticket for its owner
    interval: 1m
    input_series:
      - {series: *up, values: 1x12}
      - {series: *info, values: 1x12}
      - {series: *valid, values: 1 0x10 1}
    alert_rule_test:
      - {eval_time: 10m, alertname: BiasmonConfigInvalid, exp_alerts: []}
      - eval_time: 11m
        alertname: BiasmonConfigInvalid
        exp_alerts:
          - exp_labels: {monitor: loans, owner: risk, severity: ticket, topic: config}
            exp_annotations:
              summary: "The configuration of loans can't be loaded, since 1970-01-01 00:01 UTC. Owner: risk."
              description: Its alerts keep their state, but its scans may have stopped. `biasmon check -m loans` names the fault.
              dashboard_url: *loans_page
              runbook_url: http://localhost:9712/runbook#biasmonconfiginvalid
      - {eval_time: 12m, alertname: BiasmonConfigInvalid, exp_alerts: []}

  - name: An alert says what, who, since when, the value against its limit and the cause, through an outage too
    interval: 1m
    input_series:
      - {series: *up, values: 1 0x10}
      - {series: *di_firing, values: 1 stale}
      - {series: *di_value, values: 0.6664 stale}
      - {series: *di_limit, values: 0.8 stale}
      - {series: *di_pooled, values: 0.63 stale}
      - series: biasmon_alert_since_timestamp_seconds{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DI", kind="limit"}
        values: 1772323200 stale
      - series: biasmon_alert_message_info{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DI", kind="limit", message="DI for race = black against white is 0.612; the evidence so far puts it below the limit of 0.8."}
        values: 1 stale
      - series: 'biasmon_alert_cause_info{job="biasmon", instance="a", monitor="loans", facet="race", group="black", metric="DI", kind="limit", cause="Leading cause: model v2."}'
        values: 1 stale
    alert_rule_test:
      - eval_time: 10m
        alertname: BiasmonLimitBreached
        exp_alerts:
          - exp_labels: *di_labels
            exp_annotations:
              summary: 'loans is outside its DI limit for race = "black", since 2026-03-01 00:00 UTC. DI for race = black against white is 0.612; the evidence so far puts it below the limit of 0.8. Leading cause: model v2. Owner: risk.'
              description: *pooled
              dashboard_url: *loans_page
              runbook_url: *limit_runbook

  - name: Stale values stop the clock and page once, even between failed scrapes
    interval: 1m
    input_series:
      - {series: *up, values: 1x2 0 1x37}
      - {series: *info, values: 1x2 stale 1x37}
      - series: &stale biasmon_store_stale{job="biasmon", instance="a"}
        values: 0 1 1 stale 1x36 0
      - series: &read_at biasmon_store_read_timestamp_seconds{job="biasmon", instance="a"}
        values: 0x2 stale 0x36 2460
      - {series: *scan_deadline, values: 120x2 stale 120x36 9000}
      - {series: *data_deadline, values: 120x2 stale 120x36 9000}
      - series: &waiting biasmon_notifications_waiting{job="biasmon", instance="a", monitor="loans"}
        values: 1x2 stale 1x36 0
    alert_rule_test:
      - {eval_time: 5m, alertname: BiasmonExporterDown, exp_alerts: []}
      - eval_time: 6m
        alertname: BiasmonExporterDown
        exp_alerts:
          - exp_labels: {job: biasmon, severity: page, topic: exporter}
            exp_annotations:
              summary: biasmon's gauges are stale, as its store doesn't answer in time, since 1970-01-01 00:01 UTC.
              description: *frozen
              dashboard_url: http://localhost:3000/d/biasmon-fleet
              runbook_url: http://localhost:9712/runbook#biasmonexporterdown
    promql_expr_test:
      # Minutes 6 to 40.
      - eval_time: 41m
        expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[1d]))
        exp_samples:
          - {labels: '{alertname="BiasmonExporterDown"}', value: 35}

  - name: A stale replica beside a fresh one neither pages nor holds an alert open
    interval: 1m
    input_series:
      - {series: *up, values: 1x10}
      - {series: *info, values: 1x10}
      - {series: *stale, values: 1x10}
      - {series: *read_at, values: 0x10}
      - {series: *di_firing, values: 1x10}
      - {series: *up_b, values: 1x10}
      - series: biasmon_monitor_info{job="biasmon", instance="b", monitor="loans", owner="risk"}
        values: 1x10
    promql_expr_test:
      - {eval_time: 10m, expr: "count_over_time(ALERTS[1h])", exp_samples: []}

  - name: Three failed scans page with the last error, and missing the deadline too is the same alert
    interval: 1m
    input_series:
      - {series: *up, values: 1x60}
      - {series: *info, values: 1x60}
      - {series: *scan_deadline, values: 1800x59 9000}
      - series: biasmon_scan_failures{job="biasmon", instance="a", monitor="loans"}
        values: 0 1 2 3x56 0
      - series: biasmon_last_error_timestamp_seconds{job="biasmon", instance="a", monitor="loans"}
        values: _ 60 120 180x57
      - series: biasmon_last_error_info{job="biasmon", instance="a", monitor="loans", error="The log is locked."}
        values: _ 1x59
      - {series: *waiting, values: 0x2 1x56 0}
    alert_rule_test:
      - {eval_time: 12m, alertname: BiasmonScanStale, exp_alerts: []}
      - eval_time: 13m
        alertname: BiasmonScanStale
        exp_alerts:
          - exp_labels: *freshness
            exp_annotations:
              summary: "loans can't be scanned, since 1970-01-01 00:03 UTC. Failed scans in a row: 3. The last was at 1970-01-01 00:03 UTC. The log is locked. Owner: risk."
              <<: *stale_scan
      - eval_time: 31m
        alertname: BiasmonScanStale
        exp_alerts:
          - exp_labels: *freshness
            exp_annotations:
              summary: "loans has missed three scans: one had to succeed by 1970-01-01 00:30 UTC. Failed scans in a row: 3. The last was at 1970-01-01 00:03 UTC. The log is locked. Owner: risk."
              <<: *stale_scan
    promql_expr_test:
      # Minutes 13 to 59.
      - eval_time: 60m
        expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[1d]))
        exp_samples:
          - {labels: '{alertname="BiasmonScanStale"}', value: 47}

  - name: A stuck outbox pages its owner once for all their monitors, and an outage doesn't resolve it
    interval: 1m
    input_series:
      - {series: *up, values: 1x31 0x9 1}
      - {series: *info, values: 1x31 stale _x9 1}
      - {series: *waiting, values: 2x31 stale _x9 0}
      - series: biasmon_monitor_info{job="biasmon", instance="a", monitor="cards", owner="risk"}
        values: 1x31 stale _x9 1
      - series: biasmon_notifications_waiting{job="biasmon", instance="a", monitor="cards"}
        values: 5x31 stale _x9 0
    alert_rule_test:
      - {eval_time: 29m, alertname: BiasmonNotificationsStuck, exp_alerts: []}
      - eval_time: 30m
        alertname: BiasmonNotificationsStuck
        exp_alerts: &stuck
          - exp_labels: {owner: risk, severity: page, topic: delivery}
            exp_annotations:
              summary: "Messages to risk under `notify` are not being delivered, since 1970-01-01 00:00 UTC. Monitors with messages waiting: 2."
              description: They are kept and tried again. Until then, their owner may not know of an alert.
              dashboard_url: http://localhost:3000/d/biasmon-fleet
              runbook_url: http://localhost:9712/runbook#biasmonnotificationsstuck
      - {eval_time: 41m, alertname: BiasmonNotificationsStuck, exp_alerts: *stuck}
      - {eval_time: 42m, alertname: BiasmonNotificationsStuck, exp_alerts: []}

  - name: An alert or a ticket that starts under a mute waits for its end
    interval: 1m
    input_series:
      - {series: *up, values: 1x10}
      - {series: *di_firing, values: 0 1x9}
      - {series: *di_ticket, values: _ 1x9}
      - series: &di_muted biasmon_alert_muted{job="biasmon", instance="a", monitor="loans", owner="risk", facet="race", group="black", metric="DI", kind="limit"}
        values: _ 1x6 stale
      - series: biasmon_alert_firing{job="biasmon", instance="a", monitor="loans", owner="risk", facet="race", group="asian", metric="DI", kind="drift"}
        values: 1x10
    promql_expr_test:
      # Minutes 8 to 10, and every minute for the group that isn't muted.
      - eval_time: 10m
        expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[1d]))
        exp_samples:
          - {labels: '{alertname="BiasmonLimitBreached"}', value: 3}
          - {labels: '{alertname="BiasmonPastIncident"}', value: 3}
          - {labels: '{alertname="BiasmonDrift"}', value: 11}

  - name: An alert that was firing is held through a mute and an outage, and is news again after it
    interval: 1m
    input_series:
      - {series: *up, values: 1 1 1 0 0 1x5}
      - {series: *di_firing, values: 1 1 1 stale _ 1x4 0}
      - {series: *di_muted, values: _ 1 1 stale _ 1 stale}
    alert_rule_test:
      - eval_time: 4m
        alertname: BiasmonMuted
        exp_alerts:
          - exp_labels: {monitor: loans, owner: risk, facet: race, group: black, metric: DI, kind: limit, severity: none, topic: fairness}
            exp_annotations:
              summary: An alert of loans on DI is muted.
              runbook_url: http://localhost:9712/runbook#biasmonmuted
      - eval_time: 9m
        alertname: BiasmonUnmuted
        exp_alerts:
          - exp_labels: {<<: *di_labels, muted_until: "1970-01-01 00:05:00 UTC"}
            exp_annotations:
              summary: The mute of loans on DI for race = "black" ended at 1970-01-01 00:05 UTC.
              description: The alert that it held back had not ended by then.
              dashboard_url: *loans_page
              runbook_url: http://localhost:9712/runbook#biasmonunmuted
    promql_expr_test:
      # Minutes 0 to 9, 1 to 5, and 6 to 9.
      - eval_time: 10m
        expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[1d]))
        exp_samples:
          - {labels: '{alertname="BiasmonLimitBreached"}', value: 10}
          - {labels: '{alertname="BiasmonMuted"}', value: 5}
          - {labels: '{alertname="BiasmonUnmuted"}', value: 4}

  - name: A rename holds back the old name, until a monitor takes that name again
    interval: 1m
    input_series:
      - {series: *up, values: 1x3}
      - {series: *info, values: 1 stale _ 1}
      - series: biasmon_monitor_renamed_info{job="biasmon", instance="a", monitor="loans", to="credit"}
        values: _ 1x2
    alert_rule_test:
      - eval_time: 1m
        alertname: BiasmonRenamed
        exp_alerts:
          - exp_labels: {monitor: loans, to: credit, severity: none}
            exp_annotations:
              summary: loans is now called credit.
              runbook_url: http://localhost:9712/runbook#biasmonrenamed
      - {eval_time: 3m, alertname: BiasmonRenamed, exp_alerts: []}
