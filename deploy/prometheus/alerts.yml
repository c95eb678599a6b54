# Alert rules for Greenroom. alerts.test.yml has each of them firing and quiet.
# Every node of a cluster reports the whole fleet, so a rule about that listens only to the node that leads.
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
        expr: |
          greenroom_bot_connected == 0
          unless on (job, instance) greenroom_out == 1
          unless on (job, instance) greenroom_cluster_leading == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.bot }} is not connected to Discord"
          description: "`greenroom status` says whether it is parked or held back, and `greenroom doctor` what to change."

      - alert: GreenroomLeftOut
        expr: greenroom_out == 1 unless on (job, instance) greenroom_cluster_leading == 0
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
        expr: |
          greenroom_watchdog_alerting{watchdog="store"} == 1
          unless on (job, instance) greenroom_cluster_cut_off == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The store fails, so nothing is answered"
          description: "Look for a full or read-only disk under `data_dir`, or under a cluster's database."

      - alert: GreenroomChangeRejected
        expr: greenroom_watchdog_alerting{watchdog="files"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The files on disk were rejected, and the next start would fail"
          description: "`greenroom check` shows each error."

      # The watchdogs that are left out have the rules above and below.
      - alert: GreenroomWatchdogAlerting
        expr: greenroom_watchdog_alerting{watchdog!~"cluster|connections|files|restarts|store|turns"} == 1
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

      - alert: GreenroomNodeCutOff
        expr: greenroom_cluster_cut_off == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The node at {{ $labels.instance }} has no lease"
          description: "It runs no bot until it reaches the database. `greenroom doctor` says why it cannot."

      - alert: GreenroomLeaseLapsing
        expr: increase(greenroom_cluster_lapses_total[30m]) > 2
        labels: { severity: warning }
        annotations:
          summary: "The node at {{ $labels.instance }} keeps losing its lease"
          description: "Look at its load and its way to the database, or lengthen `cluster.lease`."

      - alert: GreenroomBotsUnplaced
        expr: greenroom_cluster_unplaced_bots > 0 unless on (job, instance) greenroom_cluster_leading == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Some bots have no node"
          description: "`greenroom status` says which, and why."

      - alert: GreenroomFilesDiffer
        expr: greenroom_cluster_files_differ == 1 unless on (job, instance) greenroom_cluster_leading == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The files of {{ $labels.node }} differ from those of the node that leads"
          description: "`greenroom status` names them."

      - alert: GreenroomLeftDraining
        expr: greenroom_cluster_nodes{state="draining"} > 0 unless on (job, instance) greenroom_cluster_leading == 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "A node has been draining for an hour"
          description: "Stop it, or give it bots again with `greenroom drain NODE --lift`."
