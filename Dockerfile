# UNTRIED: this has never been built, since no container engine runs where Greenroom is tested.
# docs/deployment.md says how to use it.

FROM rust:1.95-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends libopus-dev pkg-config python3
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/src/target \
    cargo build --locked --release \
    && install -D target/release/greenroom /out/bin/greenroom \
    && python3 scripts/licences/main.py --out /out/share/doc/greenroom/licences

FROM debian:bookworm-slim
# git is for coding agents' worktrees, and curl for the health check.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git libopus0 tini tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --home-dir /fleet greenroom \
    && install -d -o greenroom -g greenroom /fleet \
    && install -d -m 1777 /cache
COPY --from=build /out /usr/local

# The container may run as whoever owns the mounted /fleet, so any user can write /cache.
ENV HOME=/fleet GREENROOM_CACHE=/cache/greenroom HF_HOME=/cache/huggingface
USER 1000:1000
WORKDIR /fleet
VOLUME ["/fleet", "/cache"]
EXPOSE 9464
# The first start may fetch a model.
HEALTHCHECK --start-period=15m CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:9464/healthz"]
# tini reaps what coding agents leave behind.
ENTRYPOINT ["tini", "--", "greenroom"]
CMD ["run"]
