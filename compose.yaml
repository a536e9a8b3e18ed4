# See docs/operating.md. Put POSTGRES_PASSWORD, and any keys of model servers, in .env.
name: benchwright

x-benchwright: &benchwright
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgresql://benchwright:${POSTGRES_PASSWORD:?put it in .env}@postgresql/benchwright
    CELERY_BROKER_URL: redis://redis/0
    BENCHWRIGHT_URL: ${BENCHWRIGHT_URL:-http://127.0.0.1:8000}
  depends_on:
    postgresql: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *benchwright
    command: [serve, --host, 0.0.0.0, --no-worker, --processes, "2"]
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["web:/data"]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *benchwright
    command: [worker]
    volumes: ["worker:/data"]

  postgresql:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: benchwright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    volumes: ["postgresql:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, benchwright]
      interval: 5s

  redis:
    image: redis:7.0
    restart: unless-stopped
    # The database remembers the jobs, so Redis need keep nothing.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  web:
  worker:
  postgresql:
