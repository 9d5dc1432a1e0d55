# The harness's image, with what it takes to build and check the packages.
ARG BASE
FROM ${BASE}

# Clusters ask no name server, but apt must. Nor can they fetch what the deb depends on.
RUN sed -i 's/^hosts:.*/hosts: files dns/' /etc/nsswitch.conf \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        build-essential debhelper rpm cpio logrotate mandoc \
 && mkdir /dependencies && (cd /dependencies && apt-get download python3-charset-normalizer) \
 && rm -rf /var/lib/apt/lists/*
