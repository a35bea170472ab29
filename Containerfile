# One image for the controller and the proxy, so that a configuration is checked by the HAProxy that will run it.
ARG BUILD_BASE=docker.io/library/gcc:16
ARG HAPROXY_BASE=docker.io/library/haproxy:3.4

FROM ${BUILD_BASE} AS tools
WORKDIR /tactile
COPY scripts/setup.sh scripts/
RUN scripts/setup.sh build && apt-get -qq install patchelf

FROM tools AS build
COPY . .
# The locale, folder and options are those of `make build`, so that a compiler cache mounted from the host applies.
ARG LANG
ARG LC_ALL
RUN cmake -S . -B build/release -G Ninja -DCMAKE_BUILD_TYPE=Release -DTACTILE_TESTS=OFF \
 && ninja -C build/release tactile \
 && strip build/release/tactile \
 && LD_LIBRARY_PATH=$(dirname "$(c++ -print-file-name=libstdc++.so.6)") scripts/relocate.sh build/release/tactile /image \
 && install -D -m 644 -t /image/etc/ssl/certs /etc/ssl/certs/ca-certificates.crt \
 && rm -r build

FROM ${HAPROXY_BASE}
ARG HAPROXY_BASE
ARG VERSION=dev
COPY --from=build /image /
LABEL org.opencontainers.image.title="Tactile" \
      org.opencontainers.image.description="A template-driven HAProxy ingress controller for Kubernetes" \
      org.opencontainers.image.version="${VERSION}" \
      org.opencontainers.image.base.name="${HAPROXY_BASE}"
# The base's haproxy user, by number so that the kubelet can tell that it isn't root.
USER 99:99
# The base asks for SIGUSR1, which only HAProxy takes as a request to stop gracefully.
STOPSIGNAL SIGTERM
ENTRYPOINT ["tactile"]
CMD []
