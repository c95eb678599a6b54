# Alert rules for Greenroom. alerts.test.yml has each of them firing and quiet.
groups:
  - name: greenroom
    rules:
      - alert: GreenroomDown
        expr: up{job="greenroom"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Greenroom does not answer at {{ $labels.instance }}"
          description: "See `systemctl status greenroom` and the log."

      - alert: GreenroomNotScraped
        expr: absent(up{job="greenroom"})
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Prometheus has no target in the job greenroom"
          description: "No other alert of these can fire. Name the scrape job `greenroom`."

      - alert: GreenroomBotDisconnected
        expr: greenroom_bot_connected == 0 unless on (job, instance) greenroom_out == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.bot }} is not connected to Discord"
          description: "`greenroom status` says whether it is parked or held back, and `greenroom doctor` what to change."

      - alert: GreenroomLeftOut
        expr: greenroom_out == 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The fleet has been out for an hour"
          description: "Let the bots back with `greenroom out --lift`."

      - alert: GreenroomActorDown
        expr: greenroom_actor_up{kind!="bot"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The actor {{ $labels.kind }} {{ $labels.name }} is down"
          description: "`greenroom status` shows its last failure."

      - alert: GreenroomRestartLoop
        expr: increase(greenroom_actor_restarts_total[10m]) > 10
        labels: { severity: warning }
        annotations:
          summary: "The actor {{ $labels.kind }} {{ $labels.name }} keeps restarting"
          description: "`greenroom status` shows its last failure."

      - alert: GreenroomStoreFailing
        expr: greenroom_watchdog_alerting{watchdog="store"} == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The store fails, so nothing is answered"
          description: "Look for a full or read-only disk under `data_dir`."

      - alert: GreenroomChangeRejected
        expr: greenroom_watchdog_alerting{watchdog="files"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The files on disk were rejected, and the next start would fail"
          description: "`greenroom check` shows each error."

      # The watchdogs that are left out have the rules above and below.
      - alert: GreenroomWatchdogAlerting
        expr: greenroom_watchdog_alerting{watchdog!~"connections|files|restarts|store|turns"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The watchdog {{ $labels.watchdog }} is alerting"
          description: "`greenroom status` and the ops channel say why."

      - alert: GreenroomTurnsFailing
        expr: |
          sum by (job, instance, bot) (increase(greenroom_turns_total{outcome="failed"}[15m])) >= 3
          and
          sum by (job, instance, bot) (increase(greenroom_turns_total{outcome="failed"}[15m]))
            / sum by (job, instance, bot) (increase(greenroom_turns_total[15m])) > 0.2
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Over a fifth of {{ $labels.bot }}'s turns fail"
          description: "`greenroom why MESSAGE` gives the cause of one."

      - alert: GreenroomSlowReplies
        expr: |
          histogram_quantile(0.9,
            sum by (job, instance, bot, le) (rate(greenroom_turn_stage_seconds_bucket{stage="first_output"}[15m]))
          ) > 30
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.bot }} takes over 30 s to begin one reply in ten"
          description: "Look at the load on its model's server."

      - alert: GreenroomPluginFailing
        expr: increase(greenroom_plugin_failures_total[10m]) > 3
        labels: { severity: warning }
        annotations:
          summary: "The plugin {{ $labels.plugin }} keeps failing"
          description: "The log has its errors. `greenroom rollback` returns to the last good generation."
