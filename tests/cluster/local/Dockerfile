# The harness's image, with what it takes to run the harness itself inside.
ARG BASE
FROM ${BASE}

# Clusters ask no name server, but apt must.
RUN sed -i 's/^hosts:.*/hosts: files dns/' /etc/nsswitch.conf \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        iproute2 python3-jsonschema python3-pexpect python3-pytest \
 && rm -rf /var/lib/apt/lists/* \
 && sed -i 's/^hosts:.*/hosts: files/' /etc/nsswitch.conf
