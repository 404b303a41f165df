# An example that nothing loads: pages go to PagerDuty and tickets to Slack. Copy its receivers
# over those of the same name in alertmanager.yml, and mount the two secrets.
templates:
  - templates/*.tmpl

route:
  group_by: [monitor, owner, topic]
  group_wait: 1m
  receiver: credit-risk-pages
  routes:
    - matchers: ['severity="none"']
      receiver: nobody
    - matchers: ['severity="ticket"']
      receiver: credit-risk-tickets

# These carry `biasmon mute` and `biasmon rename` to this route. Keep them, and the route to nobody.
inhibit_rules:
  - source_matchers: ['alertname="BiasmonMuted"']
    target_matchers: ['alertname=~"Biasmon.+"', 'severity!="none"']
    equal: [monitor, facet, group, metric, kind, topic]
  - source_matchers: ['alertname="BiasmonRenamed"']
    target_matchers: ['alertname=~"Biasmon.+"', 'severity!="none"']
    equal: [monitor]

receivers:
  - name: nobody
  - name: credit-risk-pages
    pagerduty_configs:
      - routing_key_file: /run/secrets/credit-risk-pagerduty-key
        description: '{{ template "biasmon.headline" . }}'
        severity: '{{ if eq .CommonLabels.severity "page" }}critical{{ else }}warning{{ end }}'
        source: '{{ or .CommonLabels.monitor "biasmon" }}'
        details:
          firing: '{{ template "biasmon.details" .Alerts.Firing }}'
          resolved: '{{ template "biasmon.details" .Alerts.Resolved }}'
        links:
          - text: Dashboard
            href: '{{ template "biasmon.dashboard_url" . }}'
          - text: Runbook
            href: '{{ template "biasmon.runbook_url" . }}'

  - name: credit-risk-tickets
    slack_configs:
      - api_url_file: /run/secrets/credit-risk-slack-url
        send_resolved: true
        title: '{{ template "biasmon.slack.title" . }}'
        title_link: '{{ template "biasmon.dashboard_url" . }}'
        text: '{{ template "biasmon.slack.text" . }}'
        fallback: '{{ template "biasmon.slack.fallback" . }}'
        fields:
          - title: Look at
            value: '{{ template "biasmon.slack.links" . }}'
        # Slack has no escape for * _ ~ or `, so formatting is off wherever a group is named.
        mrkdwn_in: [fields]
