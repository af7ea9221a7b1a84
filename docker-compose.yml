# Reins on one container engine. docs/deploy.md explains it.
name: reins

x-role: &role
  image: localhost/reins
  pull_policy: never
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  stop_grace_period: 40s
  networks: [roles]
  configs:
    - { source: reins, target: /etc/reins.yaml }
  healthcheck:
    test: [CMD, curl, --silent, --show-error, --fail-with-body, --noproxy, "*", "http://127.0.0.1:7421/readyz"]
    interval: 5s
    timeout: 6s
    retries: 3
    start_period: 5m
  logging:
    driver: json-file
    options: { max-size: 20m }

x-client: &client
  <<: *role
  depends_on:
    kafka: { condition: service_healthy }

# The broker writes its address and generated password into its data directory, where the other roles read them.
x-broker-files: &broker-files kafka:/broker:ro

# Launchers write artifacts here, the gateway reads them, and the projector erases them.
x-artifacts: &artifacts artifacts:/var/lib/reins-artifacts

# Whoever has this socket commands the engine, and so the host. Only launchers get it.
x-engine: &engine ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock

x-launcher: &launcher
  <<: *client
  command: [up, --config=/etc/reins.yaml, --roles=launcher, --kafka=/broker/kafka.properties]
  networks:
    roles:
    # Agents find their key holder by this name, in whichever launcher has it now.
    sandboxes: { aliases: [key-holders] }
  group_add:
    - ${DOCKER_GID:?give the group of the engine's socket, from `stat -c %g /var/run/docker.sock` on Linux, or 0 on Docker Desktop}

x-launcher-variables: &launcher-variables
  DOCKER_HOST: unix:///var/run/docker.sock
  OPENAI_API_KEY:
  XAI_API_KEY:
  ANTHROPIC_API_KEY:

services:
  kafka:
    <<: *role
    build:
      context: .
      args: [BUILD_IMAGE, RUNTIME_IMAGE]
    hostname: kafka
    command: [up, --config=/etc/reins.yaml, --roles=kafka]
    volumes: ["kafka:/var/lib/reins"]

  projector:
    <<: *client
    command: [up, --config=/etc/reins.yaml, --roles=projector, --kafka=/broker/kafka.properties]
    volumes: ["projector:/var/lib/reins", *broker-files, *artifacts]

  gateway:
    <<: *client
    command: [up, --config=/etc/reins.yaml, --roles=gateway, --kafka=/broker/kafka.properties, --port=7420]
    networks: [roles, edge]
    ports: ["127.0.0.1:${REINS_PORT:-7420}:7420"]
    environment:
      REINS_GATEWAY_TOKEN:
    volumes: ["gateway:/var/lib/reins", *broker-files, *artifacts]

  launcher-1:
    <<: *launcher
    ports: ["127.0.0.1:${REINS_SERVICES_PORT_1:-7431}:7422"]
    environment:
      <<: *launcher-variables
      REINS_SERVICES_URL: "http://*.localhost:${REINS_SERVICES_PORT_1:-7431}"
    volumes: ["launcher-1:/var/lib/reins", "harnesses:/var/cache/reins", *broker-files, *artifacts, *engine]

  launcher-2:
    <<: *launcher
    ports: ["127.0.0.1:${REINS_SERVICES_PORT_2:-7432}:7422"]
    environment:
      <<: *launcher-variables
      REINS_SERVICES_URL: "http://*.localhost:${REINS_SERVICES_PORT_2:-7432}"
    volumes: ["launcher-2:/var/lib/reins", "harnesses:/var/cache/reins", *broker-files, *artifacts, *engine]

configs:
  reins:
    content: |
      kafka: { host: kafka }
      gateway: { host: 0.0.0.0 }
      health: { port: 7421 }
      services: { host: 0.0.0.0, port: 7422 }
      artifacts: { directory: /var/lib/reins-artifacts }
      launcher: { providers: [docker], slots: 8 }
      keyHolders: { directory: /var/cache/reins/key-holders, host: key-holders }
      providers:
        docker:
          image: ${REINS_SANDBOX_IMAGE:-}
          network: ${COMPOSE_PROJECT_NAME}_sandboxes

networks:
  roles: { internal: true }
  # An internal network cannot publish a port.
  edge:
  # The way out for launchers and agents. Kafka and the gateway are not on it.
  sandboxes:

volumes:
  kafka:
  projector:
  gateway:
  launcher-1:
  launcher-2:
  harnesses:
  artifacts:
