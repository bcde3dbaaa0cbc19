# One sinewd, with Prometheus and a dashboard at http://localhost:3000. From this folder:
#
#   openssl rand -hex 32 > secret && chmod a+r secret
#   docker compose up --build
#
# Ports 7400 and 7401 are open to all and have no TLS: see docs/operations.md.
services:
  sinewd:
    build: ../..
    image: sinew
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ports: ["7400:7400", "7401:7401", "7400:7400/udp"]
    secrets: [secret]
    environment:
      SINEW_SECRET_FILE: /run/secrets/secret
      SINEW_ADMIN_LISTEN: http://0.0.0.0:7402
      SINEW_LOG_FORMAT: json

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - metrics:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/sinew.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/sinew.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/sinew.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/sinew.json:ro

secrets:
  secret:
    file: ./secret

volumes:
  metrics:
