# One job for each device, since each has a token of its own: the file console-token in its site.
global:
  scrape_interval: 30s

rule_files:
  - rules.yml

scrape_configs:
  - job_name: edgeghost-east
    authorization:
      credentials_file: tokens/east
    static_configs:
      - targets: ["east.local:8642"]

  - job_name: edgeghost-west
    authorization:
      credentials_file: tokens/west
    static_configs:
      - targets: ["west.local:8642"]
