groups:
  - name: calllog
    rules:
      - alert: CallsLost
        expr: calllog_lost_offsets_total > 0
        labels: { severity: critical }
        annotations: { summary: "Kafka deleted records before they were read. Replay the switch's files." }
      - alert: NoConsumer
        expr: absent(up{job="consumer"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations: { summary: No consumer answers. }
      - alert: NotReady
        expr: calllog_ready == 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "A consumer cannot do all its work. Its /readyz gives the cause." }
      - alert: LogChanged
        expr: calllog_rewinds_total > 0
        labels: { severity: warning }
        annotations: { summary: "Kafka dropped acknowledged records, perhaps some unread. Replay the switch's files." }
      - alert: WritesFailing
        expr: rate(calllog_retries_total[2m]) > 0 or rate(calllog_commit_failures_total[2m]) > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "The store or Kafka is failing. The consumer's /readyz gives the cause." }
      - alert: LagGrowing
        expr: sum(calllog_lag_records) > 1000 and sum(deriv(calllog_lag_records[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: Records arrive faster than they are stored. }
      - alert: DeadLetters
        expr: sum by (cause) (increase(calllog_dead_letters_total[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: "Records were rejected ({{ $labels.cause }}). Fix the cause and replay them." }
