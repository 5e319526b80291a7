# docker build --tag rollguard:0.1.0 .
# docker build --tag rollguard-krm:0.1.0 --target krm .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked --package rollguard && cp target/release/rollguard /rollguard

FROM debian:bookworm-slim AS runtime
COPY --from=build /rollguard /usr/local/bin/rollguard
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532

# kustomize and kpt give a function's container no arguments.
FROM runtime AS krm
ENTRYPOINT ["rollguard", "krm"]

FROM runtime
EXPOSE 8443
ENTRYPOINT ["rollguard"]
