# The whole chain on one machine, with made-up calls. See docs/deployment.md.

x-calllog: &calllog
  build: { context: .., dockerfile: docker/Dockerfile, target: calllog }
  init: true
  restart: unless-stopped
  stop_grace_period: 70s
  environment:
    CALLLOG_BROKERS: kafka:29092
    CALLLOG_STORE: hbase://hbase:9090
    CALLLOG_TIMEZONE: UTC

x-check: &check
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 5m

services:
  # Makes a random token and password at the first start.
  secrets:
    <<: *calllog
    restart: "no"
    entrypoint: [sh, -ec]
    command:
      - umask 077; for name in web mariadb; do
        test -s /secrets/$$name || od -An -N16 -tx1 /dev/urandom | tr -d ' ' >/secrets/$$name; done
    volumes: ["secrets:/secrets"]

  kafka:
    build: { context: .., dockerfile: docker/Dockerfile, target: kafka }
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    environment: { STACK_BIND: 0.0.0.0, STACK_KAFKA_PEERS: "kafka:29092" }
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/data"]
    healthcheck: { <<: *check, test: [CMD, /opt/stack/stack, ready, kafka] }

  hbase:
    build: { context: .., dockerfile: docker/Dockerfile, target: hbase }
    init: true
    restart: unless-stopped
    stop_grace_period: 3m
    environment: { STACK_BIND: 0.0.0.0, HBASE_HEAP: 2g }
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["hbase:/data"]
    healthcheck: { <<: *check, test: [CMD, /opt/stack/stack, ready, hbase] }

  mariadb:
    build: { context: .., dockerfile: docker/Dockerfile, target: mariadb }
    init: true
    restart: unless-stopped
    environment: { STACK_BIND: 0.0.0.0 }
    ports: ["127.0.0.1:3306:3306"]
    volumes: ["mariadb:/data", "secrets:/secrets:ro"]
    healthcheck: { <<: *check, test: [CMD, probe, "3306"] }
    depends_on:
      secrets: { condition: service_completed_successfully }

  # A new seed at each start, or a restart would repeat the same calls.
  generator:
    <<: *calllog
    entrypoint: [sh, -ec]
    command: ["exec calllog generate --realistic --subscribers 40 --seed $$(date +%s) --out calls.csv"]
    volumes: ["calls:/data"]

  shipper:
    <<: *calllog
    command: [ship, calls.csv, --follow]
    volumes: ["calls:/data"]
    depends_on:
      kafka: { condition: service_healthy }

  consumer:
    <<: *calllog
    command: [consume, --metrics-listen, "0.0.0.0:9464"]
    healthcheck: { <<: *check, test: [CMD, probe, "9464", /readyz] }
    volumes: ["dead-letters:/data"] # for any that Kafka refuses
    depends_on:
      kafka: { condition: service_healthy }
      hbase: { condition: service_healthy }
      shipper: { condition: service_started }

  report:
    <<: *calllog
    entrypoint: [sh, -c]
    command:
      - trap exit TERM; while :; do calllog report --mysql mysql://calllog@mariadb/db_telecom
        --mysql-password '$${file:/secrets/mariadb}'; sleep 60 & wait; done
    volumes: ["report:/data", "secrets:/secrets:ro"]
    depends_on:
      consumer: { condition: service_healthy }
      mariadb: { condition: service_healthy }

  web:
    <<: *calllog
    command: [serve, --listen, "0.0.0.0:8080", --token, "$${file:/secrets/web}"]
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["report:/data:ro", "secrets:/secrets:ro"]
    healthcheck: { <<: *check, test: [CMD, probe, "8080", /healthz] }
    depends_on:
      secrets: { condition: service_completed_successfully }
      consumer: { condition: service_healthy }

  prometheus:
    profiles: [monitoring]
    build: { context: .., dockerfile: docker/Dockerfile, target: prometheus }
    restart: unless-stopped
    command: [prometheus, --storage.tsdb.path=/data, "--web.listen-address=0.0.0.0:9091"]
    ports: ["127.0.0.1:9091:9091"]
    volumes: ["prometheus:/data"]
    healthcheck: { <<: *check, test: [CMD, probe, "9091", /-/ready] }

volumes:
  calls:
  dead-letters:
  hbase:
  kafka:
  mariadb:
  prometheus:
  report:
  secrets:
