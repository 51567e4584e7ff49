# Every image of compose.yaml, each a target. The context is the repository's root.

FROM debian:13-slim AS base
ENV DEBIAN_FRONTEND=noninteractive LANG=C.UTF-8
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --home-dir /data calllog && install -d -o calllog /data /secrets
COPY docker/add-packages docker/probe /usr/local/bin/
WORKDIR /data

# It is Debian 13 with a newer compiler. No image has Spark, so this package goes without the Spark job.
FROM gcc:16-trixie AS package
COPY docker/add-packages /usr/local/bin/
COPY tools/scripts/install-packages /src/tools/scripts/
RUN add-packages make python3-venv && /src/tools/scripts/install-packages build package
RUN python3 -m venv /opt/cmake && /opt/cmake/bin/pip install 'cmake>=4.4'
ENV PATH=/opt/cmake/bin:$PATH
COPY . /src
RUN make -C /src build && cd /src/build && cpack

FROM base AS jars
RUN mkdir -p /usr/share/man/man1 && add-packages openjdk-21-jre-headless maven
COPY tools/stack /opt/stack
RUN XDG_CACHE_HOME=/opt /opt/stack/stack fetch

FROM base AS java
RUN mkdir -p /usr/share/man/man1 /opt/calllog/classes && add-packages openjdk-21-jre-headless openssl
COPY tools/stack /opt/stack
ENV XDG_CACHE_HOME=/opt STACK_DIR=/data
USER calllog

FROM java AS kafka
COPY --from=jars /opt/calllog/kafka-4.4.0 /opt/calllog/kafka-4.4.0
CMD ["/opt/stack/stack", "serve", "kafka"]

FROM java AS hbase
COPY --from=jars /opt/calllog/hbase-2.6.7 /opt/calllog/hbase-2.6.7
COPY --from=jars /opt/calllog/gateway-2.6.1 /opt/calllog/gateway-2.6.1
CMD ["/opt/stack/stack", "serve", "hbase"]

FROM base AS mariadb
RUN add-packages mariadb-server-core mariadb-client-core
COPY tools/stack/mariadb /opt/stack/
USER calllog
CMD ["/opt/stack/mariadb", "/data", "3306", "/secrets/mariadb"]

FROM base AS prometheus
RUN add-packages prometheus
COPY docker/prometheus.yml docker/alerts.yml /etc/prometheus/
USER calllog

FROM base AS calllog
COPY --from=package /src/build/calllog_*.deb /tmp/
RUN add-packages /tmp/calllog_*.deb ca-certificates libsasl2-modules-gssapi-mit && rm /tmp/*.deb
USER calllog
ENTRYPOINT ["calllog"]
