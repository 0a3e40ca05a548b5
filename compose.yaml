# The scaled-out deployment on one machine. See docs/operations.md.
name: pricefold

x-pricefold: &pricefold
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    PRICEFOLD_SECRET_KEY: ${PRICEFOLD_SECRET_KEY:?set it in .env}
    DATABASE_URL: postgresql://pricefold:${POSTGRES_PASSWORD:?set it in .env}@postgres/pricefold
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *pricefold
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *pricefold
    command: worker
    healthcheck:
      disable: true

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: postgres -c max_connections=300
    shm_size: 256mb
    environment:
      POSTGRES_USER: pricefold
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username pricefold
      interval: 2s
      retries: 30

  # It holds only wake-up calls, so it needs no volume.
  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", ""]

volumes:
  data:
  postgres:
