global:
  scrape_interval: 5s

scrape_configs:
  - job_name: sinew
    static_configs:
      - targets: ["sinewd:7402"]
