# Put the Slack tokens and the API key in .env, then: docker compose up --build --scale worker=2
name: roundtable

x-roundtable: &roundtable
  build: .
  env_file: .env
  environment:
    REDIS_URL: redis://redis:6379/0
  volumes:
    - ./config.yaml:/app/config.yaml:ro
    - ./personas:/app/personas:ro
  depends_on:
    redis:
      condition: service_healthy
  init: true
  restart: unless-stopped
  stop_grace_period: 40s # calls under way get 30 seconds to finish
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  bot:
    <<: *roundtable
    command: [roundtable-bot]
    # Socket Mode needs no port. For HTTP mode, put a TLS proxy in front of this one:
    # ports: ["127.0.0.1:3000:3000"]

  worker:
    <<: *roundtable
    command: [roundtable-worker]

  redis:
    image: redis:7.4-alpine
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 3s
      retries: 12

volumes:
  redis:
