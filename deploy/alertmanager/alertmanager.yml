# Routes biasmon's alerts by owner. See docs/guides/set-up-paging.md.
#
# The webhooks point at Alertmanager's own loopback, so nothing leaves its host until you put in
# your addresses. slack-pagerduty.example.yml has receivers to copy.
templates:
  - templates/*.tmpl

route:
  # One model's limit and drift alerts share a topic, so an incident is one notification, however
  # many metrics, groups and intersections it touches.
  group_by: [monitor, owner, topic]
  group_wait: 1m
  group_interval: 5m
  repeat_interval: 1d
  # The exporter's own alerts, and owners with no route below.
  receiver: fallback-pages
  routes:
    - matchers: ['severity="none"']
      receiver: nobody

    # One such block for each owner in monitors.yml.
    - matchers: ['owner="credit-risk"']
      receiver: credit-risk-pages
      routes:
        - matchers: ['severity="ticket"']
          receiver: credit-risk-tickets
          repeat_interval: 4d

    - matchers: ['severity="ticket"']
      receiver: fallback-tickets
      repeat_interval: 4d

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
    webhook_configs:
      - url: http://127.0.0.1:5001/credit-risk/pages
  - name: credit-risk-tickets
    webhook_configs:
      - url: http://127.0.0.1:5001/credit-risk/tickets
  - name: fallback-pages
    webhook_configs:
      - url: http://127.0.0.1:5001/fallback/pages
  - name: fallback-tickets
    webhook_configs:
      - url: http://127.0.0.1:5001/fallback/tickets
