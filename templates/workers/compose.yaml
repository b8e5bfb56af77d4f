# Workers for one machine, and Redis for the machine that is to hold the queue.
# Export REDIS_PASSWORD and PARANOIA_QUEUE_SECRET, the same as for the coordinator, and then:
#   docker compose --profile queue up -d          # Redis and a worker
#   QUEUE=redis://HOST:6379 docker compose up -d  # on each further machine
# When a worker refuses settings that you trust, export the ids that it gives as TRUST=ID,ID and
# run the same command again.
services:
  redis:
    profiles: [queue]
    image: ${REDIS_IMAGE:-redis:7-alpine}
    command: [redis-server, --dir, /data, --appendonly, 'yes', --requirepass, '${REDIS_PASSWORD:?}']
    # For other machines, set REDIS_BIND to an address on a private network: this has no TLS.
    ports: ['${REDIS_BIND:-127.0.0.1}:6379:6379']
    volumes: [queue:/data]
    restart: unless-stopped

  worker:
    image: paranoia-worker
    command:
      - --queue=${QUEUE:-redis://redis:6379}
      - --sandbox=docker
      - --jobs=${JOBS:-2}
      - --trust=${TRUST:-}
    environment:
      REDIS_PASSWORD: ${REDIS_PASSWORD:?}
      # Only workers and coordinators get this, and never Redis.
      PARANOIA_QUEUE_SECRET: ${PARANOIA_QUEUE_SECRET:?make one with openssl rand -hex 32}
      # Passed on from this machine where they are set.
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:
      PARANOIA_MODEL_KEY:
      PARANOIA_BASE_IMAGE:
    # Episodes run beside the worker, on this machine's engine. They never get its socket.
    volumes:
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
      - cache:/cache
    init: true
    restart: unless-stopped

volumes:
  queue:
  cache:
