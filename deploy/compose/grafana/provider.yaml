apiVersion: 1
providers:
  - name: Sinew
    options:
      path: /etc/grafana/dashboards
