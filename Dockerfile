# docker build --tag rollguard:0.1.0 .
# docker build --tag rollguard-krm:0.1.0 --target krm .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked --package rollguard && cp target/release/rollguard /rollguard

FROM golang:1.25-bookworm AS renderers
ENV CGO_ENABLED=0 GOBIN=/renderers
RUN go install helm.sh/helm/v3/cmd/helm@v3.19.0 && go install sigs.k8s.io/kustomize/kustomize/v5@v5.7.1

FROM debian:bookworm-slim AS runtime
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=renderers /renderers/ /usr/local/bin/
COPY --from=build /rollguard /usr/local/bin/rollguard
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532

# kustomize and kpt give a function's container no arguments.
FROM runtime AS krm
ENTRYPOINT ["rollguard", "krm"]

FROM runtime
EXPOSE 8443
ENTRYPOINT ["rollguard"]
