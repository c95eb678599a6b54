# The least that Prometheus needs. The rules and the Grafana dashboard expect this job's name.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: greenroom
    static_configs:
      - targets: ["127.0.0.1:9464"] # `listen` in fleet.yaml, of each node in a cluster
