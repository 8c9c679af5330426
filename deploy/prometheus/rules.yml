# Jobs' names must start with "edgeghost". The limits are starting points: set your own.
groups:
  - name: edgeghost-watching
    rules:
      - alert: EdgeGhostDown
        expr: up{job=~"edgeghost.*"} == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} doesn't answer."}

      - alert: EdgeGhostNotWatching
        expr: >
          up{job=~"edgeghost.*"} == 1
          unless on (job, instance) edgeghost_state{state="watching"} == 1
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} has lost its camera, is paused, or has no feed."}

      - alert: EdgeGhostStalled
        expr: >
          rate(edgeghost_frames_total[2m]) == 0
          and on (job, instance) edgeghost_state{state="watching"} == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} has stopped scoring frames."}

      - alert: EdgeGhostRestarting
        expr: resets(edgeghost_frames_total[30m]) >= 3
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} keeps restarting."}

      - alert: EdgeGhostSlow
        expr: avg_over_time(edgeghost_latency_seconds[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} takes more than a second to score a frame."}

      - alert: EdgeGhostAlarmsWaiting
        expr: edgeghost_alarms_waiting > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Alarms of {{ $labels.instance }} aren't reaching {{ $labels.receiver }}."}

      - alert: EdgeGhostAlarmsLost
        expr: increase(edgeghost_alarms_lost_total[1h]) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} gave up alarms for {{ $labels.receiver }}."}

  - name: edgeghost-device
    rules:
      - alert: EdgeGhostLogFailing
        expr: edgeghost_log_failing == 1 or edgeghost_site_readable == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} can't save scores or pictures."}

      - alert: EdgeGhostDiskLow
        expr: edgeghost_disk_free_bytes < 250e6
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The disk of {{ $labels.instance }} is nearly full."}

      - alert: EdgeGhostHot
        expr: edgeghost_temperature_celsius >= 80
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is hot enough to slow down."}

      - alert: EdgeGhostPowerLow
        expr: >
          edgeghost_undervoltage == 1
          or (edgeghost_battery_ratio < 0.2 and edgeghost_battery_charging == 0)
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is short of power."}

  # These judge by the far end of the interval, so a few unlucky labels wake nobody.
  - name: edgeghost-quality
    rules:
      - alert: EdgeGhostRecallLow
        expr: edgeghost_recall_high < 0.9
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Recall at {{ $labels.instance }} is below 90%. Retune it."}

      - alert: EdgeGhostFprHigh
        expr: edgeghost_fpr_low > 0.05
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The false positive rate at {{ $labels.instance }} is above 5%. Retune it."}

      - alert: EdgeGhostNeedsLabels
        expr: >
          edgeghost_captures >= 200
          unless edgeghost_recall_high - edgeghost_recall_low < 0.3
        for: 1d
        labels: {severity: info}
        annotations: {summary: "Recall at {{ $labels.instance }} is unknown or vague. Label more captures."}

      - alert: EdgeGhostDrift
        expr: edgeghost_drift == 1
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "The scene at {{ $labels.instance }} has moved away from what the labels cover."}
