# promtool test rules alerts.test.yml
rule_files:
  - alerts.yml

evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - series: up{job="greenroom", instance="a"}
        values: 1 1 0x5 1x5
    alert_rule_test:
      - { eval_time: 3m, alertname: GreenroomDown, exp_alerts: [] } # a restart is no outage
      - eval_time: 5m
        alertname: GreenroomDown
        exp_alerts:
          - exp_labels: { severity: critical, job: greenroom, instance: a }
            exp_annotations:
              summary: "Greenroom does not answer at a"
              description: "See `systemctl status greenroom` and the log."
      - { eval_time: 9m, alertname: GreenroomDown, exp_alerts: [] }

  - interval: 1m
    input_series:
      - series: up{job="greenroom", instance="a"}
        values: 1 1 stale _x10 1x3
    alert_rule_test:
      - { eval_time: 1m, alertname: GreenroomNotScraped, exp_alerts: [] }
      - eval_time: 10m
        alertname: GreenroomNotScraped
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom }
            exp_annotations:
              summary: "Prometheus has no target in the job greenroom"
              description: "No other alert of these can fire. Name the scrape job `greenroom`."
      - { eval_time: 14m, alertname: GreenroomNotScraped, exp_alerts: [] }

  - interval: 1m
    input_series:
      - series: greenroom_bot_connected{job="greenroom", instance="a", bot="ada"}
        values: 1 0x20
      - series: greenroom_bot_connected{job="greenroom", instance="a", bot="bram"}
        values: 1x20
      - series: greenroom_out{job="greenroom", instance="a"}
        values: 0x9 1x10
    alert_rule_test:
      - { eval_time: 4m, alertname: GreenroomBotDisconnected, exp_alerts: [] } # a reconnect is no outage
      - eval_time: 8m
        alertname: GreenroomBotDisconnected
        exp_alerts:
          - exp_labels: { severity: critical, job: greenroom, instance: a, bot: ada }
            exp_annotations:
              summary: "ada is not connected to Discord"
              description: "`greenroom status` says whether it is parked or held back, and `greenroom doctor` what to change."
      - { eval_time: 18m, alertname: GreenroomBotDisconnected, exp_alerts: [] } # the fleet was taken out on purpose

  - interval: 1m
    input_series:
      - series: greenroom_out{job="greenroom", instance="a"}
        values: 1x70 0x5
    alert_rule_test:
      - { eval_time: 59m, alertname: GreenroomLeftOut, exp_alerts: [] }
      - eval_time: 65m
        alertname: GreenroomLeftOut
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a }
            exp_annotations:
              summary: "The fleet has been out for an hour"
              description: "Let the bots back with `greenroom out --lift`."
      - { eval_time: 73m, alertname: GreenroomLeftOut, exp_alerts: [] }

  - interval: 1m
    input_series:
      - series: greenroom_actor_up{job="greenroom", instance="a", kind="mcp_server", name="files"}
        values: 0x9 1x10
      - series: greenroom_actor_up{job="greenroom", instance="a", kind="bot", name="ada"}
        values: 0x20
    alert_rule_test:
      - { eval_time: 4m, alertname: GreenroomActorDown, exp_alerts: [] }
      - eval_time: 7m
        alertname: GreenroomActorDown
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a, kind: mcp_server, name: files }
            exp_annotations:
              summary: "The actor mcp_server files is down"
              description: "`greenroom status` shows its last failure."
      - { eval_time: 15m, alertname: GreenroomActorDown, exp_alerts: [] } # a parked bot has its own alert

  - interval: 1m
    input_series:
      - series: greenroom_actor_restarts_total{job="greenroom", instance="a", kind="gateway", name="ada"}
        values: 0 1x9 1+3x10 31x15
    alert_rule_test:
      - { eval_time: 9m, alertname: GreenroomRestartLoop, exp_alerts: [] } # one restart is no loop
      - eval_time: 19m
        alertname: GreenroomRestartLoop
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a, kind: gateway, name: ada }
            exp_annotations:
              summary: "The actor gateway ada keeps restarting"
              description: "`greenroom status` shows its last failure."
      - { eval_time: 35m, alertname: GreenroomRestartLoop, exp_alerts: [] }

  - interval: 1m
    input_series:
      - series: greenroom_watchdog_alerting{job="greenroom", instance="a", watchdog="store"}
        values: 0 0 1x3 0x5
      - series: greenroom_watchdog_alerting{job="greenroom", instance="a", watchdog="models"}
        values: 1x10
    alert_rule_test:
      - { eval_time: 1m, alertname: GreenroomStoreFailing, exp_alerts: [] }
      - eval_time: 4m
        alertname: GreenroomStoreFailing
        exp_alerts:
          - exp_labels: { severity: critical, job: greenroom, instance: a, watchdog: store }
            exp_annotations:
              summary: "The store fails, so nothing is answered"
              description: "Look for a full or read-only disk under `data_dir`, or under a cluster's database."
      - { eval_time: 8m, alertname: GreenroomStoreFailing, exp_alerts: [] }

  - interval: 1m
    input_series:
      - series: greenroom_watchdog_alerting{job="greenroom", instance="a", watchdog="files"}
        values: 1x20 0x5
    alert_rule_test:
      - { eval_time: 10m, alertname: GreenroomChangeRejected, exp_alerts: [] } # someone may still be editing
      - eval_time: 18m
        alertname: GreenroomChangeRejected
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a, watchdog: files }
            exp_annotations:
              summary: "The files on disk were rejected, and the next start would fail"
              description: "`greenroom check` shows each error."
      - { eval_time: 23m, alertname: GreenroomChangeRejected, exp_alerts: [] }

  - interval: 1m
    input_series:
      - series: greenroom_watchdog_alerting{job="greenroom", instance="a", watchdog="models"}
        values: 1x9 0x10
      - series: greenroom_watchdog_alerting{job="greenroom", instance="a", watchdog="store"}
        values: 1x20
    alert_rule_test:
      - { eval_time: 4m, alertname: GreenroomWatchdogAlerting, exp_alerts: [] }
      - eval_time: 7m
        alertname: GreenroomWatchdogAlerting
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a, watchdog: models }
            exp_annotations:
              summary: "The watchdog models is alerting"
              description: "`greenroom status` and the ops channel say why."
      - { eval_time: 15m, alertname: GreenroomWatchdogAlerting, exp_alerts: [] } # the store has its own alert

  - interval: 1m
    input_series:
      - series: greenroom_turns_total{job="greenroom", instance="a", bot="ada", outcome="failed"}
        values: 0x19 0+1x20
      - series: greenroom_turns_total{job="greenroom", instance="a", bot="ada", outcome="answered"}
        values: 0+1x40
      - series: greenroom_turns_total{job="greenroom", instance="a", bot="busy", outcome="failed"}
        values: 0+1x40
      - series: greenroom_turns_total{job="greenroom", instance="a", bot="busy", outcome="answered"}
        values: 0+50x40
      - series: greenroom_turns_total{job="greenroom", instance="a", bot="idle", outcome="failed"}
        values: 0x5 1x35
    alert_rule_test:
      - { eval_time: 18m, alertname: GreenroomTurnsFailing, exp_alerts: [] } # neither a small share nor a single failure counts
      - eval_time: 38m
        alertname: GreenroomTurnsFailing
        exp_alerts:
          - exp_labels: { severity: critical, job: greenroom, instance: a, bot: ada }
            exp_annotations:
              summary: "Over a fifth of ada's turns fail"
              description: "`greenroom why MESSAGE` gives the cause of one."

  - interval: 1m
    input_series:
      - series: greenroom_turn_stage_seconds_bucket{job="greenroom", instance="a", bot="ada", stage="first_output", le="30"}
        values: 0+5x20 100x30
      - series: greenroom_turn_stage_seconds_bucket{job="greenroom", instance="a", bot="ada", stage="first_output", le="60"}
        values: 0+5x51
      - series: greenroom_turn_stage_seconds_bucket{job="greenroom", instance="a", bot="ada", stage="first_output", le="+Inf"}
        values: 0+5x51
    alert_rule_test:
      - { eval_time: 20m, alertname: GreenroomSlowReplies, exp_alerts: [] }
      - eval_time: 45m
        alertname: GreenroomSlowReplies
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a, bot: ada }
            exp_annotations:
              summary: "ada takes over 30 s to begin one reply in ten"
              description: "Look at the load on its model's server."

  - interval: 1m
    input_series:
      - series: greenroom_plugin_failures_total{job="greenroom", instance="a", plugin="quiet-hours"}
        values: 0 1x9 1+2x10 21x15
    alert_rule_test:
      - { eval_time: 9m, alertname: GreenroomPluginFailing, exp_alerts: [] }
      - eval_time: 19m
        alertname: GreenroomPluginFailing
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a, plugin: quiet-hours }
            exp_annotations:
              summary: "The plugin quiet-hours keeps failing"
              description: "The log has its errors. `greenroom rollback` returns to the last good generation."
      - { eval_time: 35m, alertname: GreenroomPluginFailing, exp_alerts: [] }

  - interval: 1m
    input_series:
      - series: greenroom_cluster_cut_off{job="greenroom", instance="a"}
        values: 0 1 0 1x4 0x3
      - series: greenroom_watchdog_alerting{job="greenroom", instance="a", watchdog="store"}
        values: 0 1 0 1x4 0x3
      - series: greenroom_cluster_lapses_total{job="greenroom", instance="a"}
        values: 0 1 1 2x10 3 4x50
    alert_rule_test:
      - { eval_time: 1m, alertname: GreenroomNodeCutOff, exp_alerts: [] } # the database has restarted
      - eval_time: 5m
        alertname: GreenroomNodeCutOff
        exp_alerts:
          - exp_labels: { severity: critical, job: greenroom, instance: a }
            exp_annotations:
              summary: "The node at a has no lease"
              description: "It runs no bot until it reaches the database. `greenroom doctor` says why it cannot."
      - { eval_time: 5m, alertname: GreenroomStoreFailing, exp_alerts: [] } # one outage is one alert
      - { eval_time: 9m, alertname: GreenroomNodeCutOff, exp_alerts: [] }
      - { eval_time: 1m, alertname: GreenroomLeaseLapsing, exp_alerts: [] }
      - eval_time: 16m
        alertname: GreenroomLeaseLapsing
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a }
            exp_annotations:
              summary: "The node at a keeps losing its lease"
              description: "Look at its load and its way to the database, or lengthen `cluster.lease`."
      - { eval_time: 60m, alertname: GreenroomLeaseLapsing, exp_alerts: [] }

  # Both nodes report each trouble of the fleet, and it fires once.
  - interval: 1m
    input_series:
      - series: greenroom_cluster_leading{job="greenroom", instance="a"}
        values: 1x100
      - series: greenroom_cluster_leading{job="greenroom", instance="b"}
        values: 0x100
      - series: greenroom_bot_connected{job="greenroom", instance="a", bot="ada"}
        values: 0x100
      - series: greenroom_bot_connected{job="greenroom", instance="b", bot="ada"}
        values: 0x100
      - series: greenroom_out{job="greenroom", instance="a"}
        values: 0x19 1x80
      - series: greenroom_out{job="greenroom", instance="b"}
        values: 0x19 1x80
      - series: greenroom_cluster_unplaced_bots{job="greenroom", instance="a"}
        values: 1x100
      - series: greenroom_cluster_unplaced_bots{job="greenroom", instance="b"}
        values: 1x100
      - series: greenroom_cluster_nodes{job="greenroom", instance="a", state="draining"}
        values: 1x100
      - series: greenroom_cluster_nodes{job="greenroom", instance="b", state="draining"}
        values: 1x100
      - series: greenroom_cluster_files_differ{job="greenroom", instance="a", node="south"}
        values: 1x100
      - series: greenroom_cluster_files_differ{job="greenroom", instance="b", node="north"}
        values: 1x100
    alert_rule_test:
      - { eval_time: 1m, alertname: GreenroomBotsUnplaced, exp_alerts: [] } # a failover is no outage
      - eval_time: 3m
        alertname: GreenroomBotsUnplaced
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a }
            exp_annotations:
              summary: "Some bots have no node"
              description: "`greenroom status` says which, and why."
      - eval_time: 8m
        alertname: GreenroomBotDisconnected
        exp_alerts:
          - exp_labels: { severity: critical, job: greenroom, instance: a, bot: ada }
            exp_annotations:
              summary: "ada is not connected to Discord"
              description: "`greenroom status` says whether it is parked or held back, and `greenroom doctor` what to change."
      - { eval_time: 10m, alertname: GreenroomFilesDiffer, exp_alerts: [] } # a change is on its way to all nodes
      - eval_time: 16m
        alertname: GreenroomFilesDiffer
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a, node: south }
            exp_annotations:
              summary: "The files of south differ from those of the node that leads"
              description: "`greenroom status` names them."
      - { eval_time: 59m, alertname: GreenroomLeftDraining, exp_alerts: [] }
      - eval_time: 65m
        alertname: GreenroomLeftDraining
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a, state: draining }
            exp_annotations:
              summary: "A node has been draining for an hour"
              description: "Stop it, or give it bots again with `greenroom drain NODE --lift`."
      - eval_time: 90m
        alertname: GreenroomLeftOut
        exp_alerts:
          - exp_labels: { severity: warning, job: greenroom, instance: a }
            exp_annotations:
              summary: "The fleet has been out for an hour"
              description: "Let the bots back with `greenroom out --lift`."
