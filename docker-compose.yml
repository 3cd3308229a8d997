# Needs six secrets in .env. docs/guides/deploy.md has the line that makes them.
name: retinue

x-serving: &serving
  build: .
  init: true
  restart: unless-stopped
  # Any setting in .env reaches these processes.
  env_file:
    - path: .env
      required: false
  environment:
    # They must not learn the passwords of the roles that can change the tables.
    POSTGRES_PASSWORD: ""
    RETINUE_OWNER_PASSWORD: ""
    RETINUE_OWNER_DATABASE_URL: ""
    # retinue_app is no superuser and owns no tables, so it cannot lift row-level security.
    DATABASE_URL: postgresql://retinue_app:${RETINUE_APP_PASSWORD:?see docs/guides/deploy.md}@postgres/retinue
    REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/guides/deploy.md}@redis/0
    RETINUE_SECRET_KEY: ${RETINUE_SECRET_KEY:?see docs/guides/deploy.md}
    RETINUE_OLD_SECRET_KEYS: ${RETINUE_OLD_SECRET_KEYS:-}
    RETINUE_OPERATOR_KEY: ${RETINUE_OPERATOR_KEY:?see docs/guides/deploy.md}
    RETINUE_ALLOWED_NETWORKS: ${RETINUE_ALLOWED_NETWORKS:-}
    RETINUE_EMAIL_URL: ${RETINUE_EMAIL_URL:-}
    RETINUE_EMAIL_FROM: ${RETINUE_EMAIL_FROM:-}
    RETINUE_PUBLIC_URL: ${RETINUE_PUBLIC_URL:-http://127.0.0.1:8000}
    RETINUE_FILE_STORAGE: ${RETINUE_FILE_STORAGE:-/files}
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
  # A process exits as soon as its work under way is done. A tool call may take 10 minutes, and a model call 15.
  stop_grace_period: ${RETINUE_STOP_GRACE_PERIOD:-16m}
  volumes:
    - files:/files
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_started

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    stop_grace_period: 2m # For its last checkpoint.
    # Statements hold tenants' data, so those that fail stay out of the log.
    command: [postgres, --log_min_error_statement=panic, --log_error_verbosity=terse]
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/guides/deploy.md}
      RETINUE_OWNER_PASSWORD: ${RETINUE_OWNER_PASSWORD:?see docs/guides/deploy.md}
      RETINUE_APP_PASSWORD: ${RETINUE_APP_PASSWORD:?see docs/guides/deploy.md}
    volumes:
      - database:/var/lib/postgresql
      - ./retinue/server/roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
    healthcheck:
      # Over TCP, since the server that runs roles.sql listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 2s
      retries: 30

  redis:
    image: valkey/valkey:9
    restart: unless-stopped
    # Nothing is saved, since PostgreSQL owns all state.
    command: [valkey-server, --save, "", --requirepass, "${REDIS_PASSWORD:?see docs/guides/deploy.md}"]

  migrate:
    build: .
    command: [migrate]
    environment:
      RETINUE_OWNER_DATABASE_URL: postgresql://retinue_owner:${RETINUE_OWNER_PASSWORD:?see docs/guides/deploy.md}@postgres/retinue
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *serving
    command: [api, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *serving
    command: [worker]

  sweeper:
    <<: *serving
    command: [sweeper]

volumes:
  database:
  files:
