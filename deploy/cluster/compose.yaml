# Three nodes, Redis, and HAProxy on ports 7400 and 7401. From this folder:
#
#   openssl rand -hex 32 > secret && openssl rand -hex 32 > redis-password
#   chmod a+r secret redis-password
#   PUBLIC_HOST=203.0.113.7 docker compose up --build
#
# Clients are redirected to PUBLIC_HOST, on each node's own ports, and send their datagrams there.
# Those are open to all and have no TLS: see docs/scaling.md.
x-node: &node
  build: ../.. # With no image name, since three builds of one tag would race.
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on: [redis]
  secrets: [secret, redis-password]
  stop_grace_period: 30s

x-settings: &settings
  SINEW_SECRET_FILE: /run/secrets/secret
  SINEW_REDIS: redis://redis:6379
  SINEW_REDIS_PASSWORD_FILE: /run/secrets/redis-password
  SINEW_ADMIN_LISTEN: http://0.0.0.0:7402
  SINEW_ALLOW_ORIGIN: http://${PUBLIC_HOST:-127.0.0.1}:7401
  SINEW_LOG_FORMAT: json
  SINEW_DRAIN_SECONDS: "2"
  SINEW_STOP_SECONDS: "25"

services:
  haproxy:
    image: haproxy:3.2
    restart: unless-stopped
    depends_on: [node1, node2, node3]
    ports: ["7400:7400", "7401:7401"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]

  node1:
    <<: *node
    ports: ["7410:7400", "7411:7401", "7410:7400/udp"]
    environment:
      <<: *settings
      SINEW_ADVERTISE: tcp://${PUBLIC_HOST:-127.0.0.1}:7410,ws://${PUBLIC_HOST:-127.0.0.1}:7411,udp://${PUBLIC_HOST:-127.0.0.1}:7410

  node2:
    <<: *node
    ports: ["7420:7400", "7421:7401", "7420:7400/udp"]
    environment:
      <<: *settings
      SINEW_ADVERTISE: tcp://${PUBLIC_HOST:-127.0.0.1}:7420,ws://${PUBLIC_HOST:-127.0.0.1}:7421,udp://${PUBLIC_HOST:-127.0.0.1}:7420

  node3:
    <<: *node
    ports: ["7430:7400", "7431:7401", "7430:7400/udp"]
    environment:
      <<: *settings
      SINEW_ADVERTISE: tcp://${PUBLIC_HOST:-127.0.0.1}:7430,ws://${PUBLIC_HOST:-127.0.0.1}:7431,udp://${PUBLIC_HOST:-127.0.0.1}:7430

  # It needs no disk: after it restarts, the nodes write all that they have again.
  redis:
    image: redis:7.4
    restart: unless-stopped
    user: redis
    secrets: [redis-password]
    command: [sh, -c, 'exec redis-server --save "" --requirepass "$$(cat /run/secrets/redis-password)"']

secrets:
  secret:
    file: ./secret
  redis-password:
    file: ./redis-password
