FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags='-s -w -buildid=' -o /out/ ./cmd/...

FROM debian:bookworm-slim AS proxy
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates caddy && \
    rm -rf /var/lib/apt/lists/* && install -d -m 700 -o 10002 -g 10002 /data

FROM debian:bookworm-slim AS albert
# Add the programs that the agent's commands need: they see this image's /usr.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git jq nano python3 socat tini tzdata && \
    rm -rf /var/lib/apt/lists/*
ARG UID=1000
ARG GID=1000
# With /proc uncovered, root needs no capability to change the host kernel's settings.
RUN [ "$UID" -ne 0 ] || { echo "Albert's container must not run as root; set ALBERT_UID to an ordinary user's id" >&2; exit 1; }
# A new volume takes its owner and mode from the folder that it covers.
RUN groupadd -o -g "$GID" albert && useradd -o -u "$UID" -g "$GID" -d /home/albert albert && \
    install -d -m 700 -o "$UID" -g "$GID" /home/albert /home/albert/.config /home/albert/.config/albert && \
    install -d -m 700 -o 10001 -g 10001 /var/lib/albert-forensics && \
    install -d -m 755 -o 10001 -g 10001 /run/albert-quarantine
COPY --from=build /out/ /usr/bin/
USER $UID:$GID
# Not Docker's own init, which it mounts inside /usr, where the sandbox can have no mount.
ENTRYPOINT ["tini", "--"]
CMD ["albert", "serve"]
