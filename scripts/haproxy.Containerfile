# Stands in for the official HAProxy image, with the settings that an image built on that one inherits.
FROM localhost/debian:base
COPY . /
RUN groupadd --gid 99 --system haproxy && useradd --uid 99 --gid 99 --system --home-dir /var/lib/haproxy --create-home haproxy
USER haproxy
WORKDIR /var/lib/haproxy
STOPSIGNAL SIGUSR1
CMD ["haproxy", "-f", "/usr/local/etc/haproxy/haproxy.cfg"]
