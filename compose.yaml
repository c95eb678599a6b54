# UNTRIED: this has never been run, since no container engine runs where Greenroom is tested.
# docs/deployment.md says how to use it.

services:
  greenroom:
    build: .
    restart: unless-stopped
    # Whoever owns ./fleet.
    user: "${FLEET_UID:-1000}:${FLEET_GID:-1000}"
    volumes:
      # The folder and not the file, since a save replaces the file.
      - ./fleet:/fleet
      - cache:/cache
    ports:
      # fleet.yaml must say `listen: 0.0.0.0:9464`.
      - 127.0.0.1:9464:9464
    extra_hosts:
      - host.docker.internal:host-gateway # For a model server on the host.
    # Turns get 20 s to finish.
    stop_grace_period: 45s
    read_only: true
    tmpfs:
      - /tmp:exec
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local # It rotates.

volumes:
  cache:
