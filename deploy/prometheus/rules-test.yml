# promtool test rules rules-test.yml
rule_files: [rules.yml]

tests:
  - name: each way of not watching has one alert
    interval: 1m
    input_series:
      - {series: 'up{job="edgeghost", instance="well"}', values: 1x20}
      - {series: 'edgeghost_state{job="edgeghost", instance="well", state="watching"}', values: 1x20}
      - {series: 'edgeghost_frames_total{job="edgeghost", instance="well"}', values: 0+900x20}
      - {series: 'up{job="edgeghost", instance="off"}', values: 0x20}
      - {series: 'up{job="edgeghost", instance="blind"}', values: 1x20}
      - {series: 'edgeghost_state{job="edgeghost", instance="blind", state="watching"}', values: 0x20}
      - {series: 'edgeghost_frames_total{job="edgeghost", instance="blind"}', values: 5x20}
      - {series: 'up{job="edgeghost", instance="idle"}', values: 1x20}
      - {series: 'up{job="edgeghost", instance="stuck"}', values: 1x20}
      - {series: 'edgeghost_state{job="edgeghost", instance="stuck", state="watching"}', values: 1x20}
      - {series: 'edgeghost_frames_total{job="edgeghost", instance="stuck"}', values: 5x20}
    alert_rule_test:
      - alertname: EdgeGhostDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: off, severity: critical}
            exp_annotations: {summary: "off doesn't answer."}
      - alertname: EdgeGhostNotWatching
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: blind, severity: critical}
            exp_annotations: {summary: "blind has lost its camera, is paused, or has no feed."}
          - exp_labels: {job: edgeghost, instance: idle, severity: critical}
            exp_annotations: {summary: "idle has lost its camera, is paused, or has no feed."}
      - alertname: EdgeGhostStalled
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: stuck, severity: critical}
            exp_annotations: {summary: "stuck has stopped scoring frames."}

  - name: one restart or one slow frame is no alert
    interval: 1m
    input_series:
      - {series: 'edgeghost_frames_total{job="edgeghost", instance="once"}', values: 5 9 1+5x18}
      - {series: 'edgeghost_frames_total{job="edgeghost", instance="often"}', values: 5 9 1 9 1 9 1+5x14}
      - {series: 'edgeghost_latency_seconds{job="edgeghost", instance="once"}', values: 0.02x10 9 0.02x9}
      - {series: 'edgeghost_latency_seconds{job="edgeghost", instance="often"}', values: 2x20}
    alert_rule_test:
      - alertname: EdgeGhostRestarting
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: often, severity: warning}
            exp_annotations: {summary: "often keeps restarting."}
      - alertname: EdgeGhostSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: often, severity: warning}
            exp_annotations: {summary: "often takes more than a second to score a frame."}

  - name: alarms that don't arrive
    interval: 1m
    input_series:
      - {series: 'edgeghost_alarms_waiting{job="edgeghost", instance="well", receiver="mqtt"}', values: 0 0 0 0 0 0 0 0 0 1 1}
      - {series: 'edgeghost_alarms_lost_total{job="edgeghost", instance="well", receiver="mqtt"}', values: 0x10}
      - {series: 'edgeghost_alarms_waiting{job="edgeghost", instance="cut", receiver="mqtt"}', values: 3x10}
      - {series: 'edgeghost_alarms_lost_total{job="edgeghost", instance="cut", receiver="mqtt"}', values: 0x5 2x5}
    alert_rule_test:
      - alertname: EdgeGhostAlarmsWaiting
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: cut, severity: critical, receiver: mqtt}
            exp_annotations: {summary: "Alarms of cut aren't reaching mqtt."}
      - alertname: EdgeGhostAlarmsLost
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: cut, severity: critical, receiver: mqtt}
            exp_annotations: {summary: "cut gave up alarms for mqtt."}

  - name: the device
    interval: 1m
    input_series:
      - {series: 'edgeghost_log_failing{job="edgeghost", instance="well"}', values: 0x20}
      - {series: 'edgeghost_site_readable{job="edgeghost", instance="well"}', values: 1x20}
      - {series: 'edgeghost_disk_free_bytes{job="edgeghost", instance="well"}', values: 500000000x20}
      - {series: 'edgeghost_temperature_celsius{job="edgeghost", instance="well"}', values: 60x20}
      - {series: 'edgeghost_battery_ratio{job="edgeghost", instance="well"}', values: 0.1x20}
      - {series: 'edgeghost_battery_charging{job="edgeghost", instance="well"}', values: 1x20}
      - {series: 'edgeghost_log_failing{job="edgeghost", instance="ill"}', values: 1x20}
      - {series: 'edgeghost_disk_free_bytes{job="edgeghost", instance="ill"}', values: 1000x20}
      - {series: 'edgeghost_temperature_celsius{job="edgeghost", instance="ill"}', values: 85x20}
      - {series: 'edgeghost_battery_ratio{job="edgeghost", instance="ill"}', values: 0.1x20}
      - {series: 'edgeghost_battery_charging{job="edgeghost", instance="ill"}', values: 0x20}
    alert_rule_test:
      - alertname: EdgeGhostLogFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: ill, severity: critical}
            exp_annotations: {summary: "ill can't save scores or pictures."}
      - alertname: EdgeGhostDiskLow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: ill, severity: warning}
            exp_annotations: {summary: "The disk of ill is nearly full."}
      - alertname: EdgeGhostHot
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: ill, severity: warning}
            exp_annotations: {summary: "ill is hot enough to slow down."}
      - alertname: EdgeGhostPowerLow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: ill, severity: warning}
            exp_annotations: {summary: "ill is short of power."}

  - name: few labels ask for more, and only proof asks for retuning
    interval: 4m
    input_series:
      - {series: 'edgeghost_captures{job="edgeghost", instance="good"}', values: 900x400}
      - {series: 'edgeghost_recall_low{job="edgeghost", instance="good"}', values: 0.92x400}
      - {series: 'edgeghost_recall_high{job="edgeghost", instance="good"}', values: 0.99x400}
      - {series: 'edgeghost_fpr_low{job="edgeghost", instance="good"}', values: 0.01x400}
      - {series: 'edgeghost_drift{job="edgeghost", instance="good"}', values: 0x400}
      - {series: 'edgeghost_captures{job="edgeghost", instance="vague"}', values: 900x400}
      - {series: 'edgeghost_recall_low{job="edgeghost", instance="vague"}', values: 0.3x400}
      - {series: 'edgeghost_recall_high{job="edgeghost", instance="vague"}', values: 0.99x400}
      - {series: 'edgeghost_fpr_low{job="edgeghost", instance="vague"}', values: 0.01x400}
      - {series: 'edgeghost_drift{job="edgeghost", instance="vague"}', values: 0x400}
      - {series: 'edgeghost_captures{job="edgeghost", instance="bad"}', values: 900x400}
      - {series: 'edgeghost_recall_low{job="edgeghost", instance="bad"}', values: 0.6x400}
      - {series: 'edgeghost_recall_high{job="edgeghost", instance="bad"}', values: 0.8x400}
      - {series: 'edgeghost_fpr_low{job="edgeghost", instance="bad"}', values: 0.1x400}
      - {series: 'edgeghost_drift{job="edgeghost", instance="bad"}', values: 1x400}
      - {series: 'edgeghost_captures{job="edgeghost", instance="unlabelled"}', values: 900x400}
      - {series: 'edgeghost_captures{job="edgeghost", instance="new"}', values: 20x400}
    alert_rule_test:
      - alertname: EdgeGhostRecallLow
        eval_time: 25h
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: bad, severity: warning}
            exp_annotations: {summary: "Recall at bad is below 90%. Retune it."}
      - alertname: EdgeGhostFprHigh
        eval_time: 25h
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: bad, severity: warning}
            exp_annotations: {summary: "The false positive rate at bad is above 5%. Retune it."}
      - alertname: EdgeGhostNeedsLabels
        eval_time: 25h
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: vague, severity: info}
            exp_annotations: {summary: "Recall at vague is unknown or vague. Label more captures."}
          - exp_labels: {job: edgeghost, instance: unlabelled, severity: info}
            exp_annotations: {summary: "Recall at unlabelled is unknown or vague. Label more captures."}
      - alertname: EdgeGhostDrift
        eval_time: 25h
        exp_alerts:
          - exp_labels: {job: edgeghost, instance: bad, severity: warning}
            exp_annotations: {summary: "The scene at bad has moved away from what the labels cover."}
