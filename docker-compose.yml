# The whole stack on one machine, watching a synthetic lending log.
# See docs/guides/try-the-full-stack.md.
name: biasmon

x-urls: &urls
  BIASMON_STORE_URL: postgresql://biasmon:${BIASMON_DB_PASSWORD:-biasmon}@postgres:5432/biasmon
  PREDICTION_LOG_URL: postgresql://biasmon:${BIASMON_DB_PASSWORD:-biasmon}@postgres:5432/lending

x-biasmon: &biasmon
  build: .
  init: true
  environment: *urls
  volumes:
    - &config ./deploy/compose:/etc/biasmon:ro

x-airflow: &airflow
  <<: *biasmon
  environment:
    <<: *urls
    AIRFLOW__API__BASE_URL: http://localhost:8080
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://airflow:8080/execution/
    AIRFLOW__CORE__EXECUTOR: LocalExecutor
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__PARALLELISM: "2"
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS: "true"
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${AIRFLOW_DB_PASSWORD:-airflow}@postgres:5432/airflow
  volumes:
    - *config
    # Task logs, and the random keys that airflow-migrate writes to airflow.cfg for all to share.
    - airflow:/var/lib/airflow

x-postgres: &postgres
  image: postgres:17.6
  user: postgres

x-timing: &timing
  interval: 10s
  timeout: 5s
  retries: 5
  start_period: 2m

# An Airflow command takes seconds to start.
x-airflow-timing: &airflow-timing
  <<: *timing
  interval: 1m
  timeout: 45s

services:
  postgres:
    <<: *postgres
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-postgres}
      LENDING_DB_PASSWORD: ${LENDING_DB_PASSWORD:-lending}
      BIASMON_DB_PASSWORD: ${BIASMON_DB_PASSWORD:-biasmon}
      AIRFLOW_DB_PASSWORD: ${AIRFLOW_DB_PASSWORD:-airflow}
      GRAFANA_DB_PASSWORD: ${GRAFANA_DB_PASSWORD:-grafana}
    volumes:
      - ./deploy/compose/init.sql:/docker-entrypoint-initdb.d/init.sql:ro
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *timing
      # Over TCP, which stays closed until init.sql has run.
      test: [CMD, pg_isready, --host, 127.0.0.1]

  migrate:
    <<: *biasmon
    command: biasmon migrate
    depends_on:
      postgres: {condition: service_healthy}

  grant:
    <<: *postgres
    command: psql --no-psqlrc --set ON_ERROR_STOP=1 --file /grants.sql
    environment:
      PGHOST: postgres
      PGDATABASE: biasmon
      PGUSER: biasmon
      PGPASSWORD: ${BIASMON_DB_PASSWORD:-biasmon}
    volumes:
      - ./deploy/grafana/grants.sql:/grants.sql:ro
    depends_on:
      migrate: {condition: service_completed_successfully}

  # Loads the log and backfills it, on the first `up` only. The log's dates follow the day of
  # loading, so a second load would put other rows in windows that the store already holds.
  demo:
    <<: *biasmon
    command:
      - sh
      - -ec
      - |
        test -e /var/lib/biasmon/monitors.yml && exit
        biasmon demo --url "$$LENDING_URL" --no-scan --dir /var/lib/biasmon
        biasmon scan
    environment:
      <<: *urls
      LENDING_URL: postgresql://lending:${LENDING_DB_PASSWORD:-lending}@postgres:5432/lending
    volumes:
      - *config
      - demo:/var/lib/biasmon
    depends_on:
      migrate: {condition: service_completed_successfully}

  airflow-migrate:
    <<: *airflow
    command: airflow db migrate
    depends_on:
      postgres: {condition: service_healthy}

  airflow:
    <<: *airflow
    restart: unless-stopped
    command: airflow api-server --host 0.0.0.0 --port 8080
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *timing
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8080/api/v2/monitor/health")
    depends_on:
      airflow-migrate: {condition: service_completed_successfully}

  airflow-dag-processor:
    <<: *airflow
    restart: unless-stopped
    command: airflow dag-processor
    healthcheck:
      <<: *airflow-timing
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]
    depends_on:
      airflow-migrate: {condition: service_completed_successfully}

  airflow-scheduler:
    <<: *airflow
    restart: unless-stopped
    command: airflow scheduler --skip-serve-logs
    healthcheck:
      <<: *airflow-timing
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]
    depends_on:
      airflow: {condition: service_healthy}
      demo: {condition: service_completed_successfully}

  exporter:
    <<: *biasmon
    restart: unless-stopped
    command: biasmon serve --host 0.0.0.0 --port 9712
    ports: ["127.0.0.1:9712:9712"]
    healthcheck:
      <<: *timing
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:9712/healthz")
    depends_on:
      # Before the first scan, the monitor would be reported as stale.
      demo: {condition: service_completed_successfully}

  alertmanager:
    image: prom/alertmanager:v0.28.1
    user: nobody
    restart: unless-stopped
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.external-url=http://localhost:9093
      - --cluster.listen-address=
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./deploy/alertmanager:/etc/alertmanager:ro
      - alertmanager:/alertmanager
    healthcheck:
      <<: *timing
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9093/-/ready"]

  prometheus:
    image: prom/prometheus:v3.5.0
    user: nobody
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      - --web.external-url=http://localhost:9090
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *timing
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9090/-/ready"]
    depends_on:
      alertmanager: {condition: service_healthy}
      exporter: {condition: service_healthy}

  grafana:
    image: grafana/grafana:12.3.1
    user: "472"
    restart: unless-stopped
    environment:
      GRAFANA_DB_PASSWORD: ${GRAFANA_DB_PASSWORD:-grafana}
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:-admin}
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/biasmon-fleet.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    healthcheck:
      <<: *timing
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:3000/api/health"]
    depends_on:
      grant: {condition: service_completed_successfully}
      prometheus: {condition: service_healthy}

volumes:
  airflow:
  alertmanager:
  demo:
  grafana:
  postgres:
  prometheus:
