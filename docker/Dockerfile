# Debian's unmodified Slurm, its configured source tree, and the tools that scenarios use.
# The plugin and the stand-ins are not in it: the harness builds the plugin in a container of
# this image and copies both into each cluster, so editing them never rebuilds the image.
ARG BASE=debian:13-slim
FROM ${BASE}

RUN export DEBIAN_FRONTEND=noninteractive \
 && printf 'path-exclude=/usr/share/%s/*\n' doc man info locale > /etc/dpkg/dpkg.cfg.d/slim \
 && echo force-unsafe-io >> /etc/dpkg/dpkg.cfg.d/slim \
 && if [ -f /etc/apt/sources.list ]; then sed -i 'p; s/^deb /deb-src /' /etc/apt/sources.list; fi \
 && find /etc/apt -name '*.sources' -exec sed -i 's/^Types: deb$/Types: deb deb-src/' {} + \
 && apt-get update \
 && apt-get install -y --no-install-recommends \
        systemd-standalone-sysusers slurmctld slurmd slurm-client slurmdbd munge mariadb-server \
        autoconf automake libtool pkgconf make gcc libc6-dev dpkg-dev gdb-minimal valgrind \
        openmpi-bin libopenmpi-dev faketime procps tini \
        python3 python3-click python3-clustershell python3-jinja2 python3-rich \
 && mkdir /tmp/source && cd /tmp/source \
 && apt-get source slurm-wlm \
 && mv slurm-wlm-*/ /usr/src/slurm && cd /usr/src/slurm \
 && ./configure --quiet --prefix=/usr --sysconfdir=/etc/slurm \
        --libdir="/usr/lib/$(gcc -print-multiarch)" \
        --disable-debug --enable-multiple-slurmd --without-munge \
 && rm -rf /tmp/source doc testsuite contribs .pc /var/lib/mysql /var/lib/apt/lists/* \
 && apt-get clean

# The folders that every host shares become volumes, which take their owners from here.
# A cluster has no name server, and asking for one would stall each daemon's start.
RUN useradd --create-home --shell /bin/bash --uid 2001 alice \
 && useradd --create-home --shell /bin/bash --uid 2002 bob \
 && install -d -o slurm -g slurm /var/log/slurm /var/spool/slurmctld /run/slurm \
 && install -d -o munge -g munge /run/munge \
 && install -d -m 1777 /shared /shared/.stand-ins \
 && install -d /opt/releasable /etc/slurm \
 && sed -i 's/^hosts:.*/hosts: files/' /etc/nsswitch.conf
