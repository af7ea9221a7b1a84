# The sandbox image; see docs/image.md. pins.json gives these arguments and the harnesses' build contexts.
ARG BASE
ARG MICROMAMBA

# Only lent to the steps that install from conda-forge.
FROM ${MICROMAMBA} AS micromamba

FROM ${BASE} AS programs
ARG APT_DATE
ARG APT_ARCHIVE=http://snapshot.debian.org/archive/debian/${APT_DATE}
ARG APT_SECURITY_ARCHIVE=http://snapshot.debian.org/archive/debian-security/${APT_DATE}
COPY build/apt.sh /opt/reins/build/
RUN sh /opt/reins/build/apt.sh use "$APT_ARCHIVE" "$APT_SECURITY_ARCHIVE" \
 && sh /opt/reins/build/apt.sh install ca-certificates curl ffmpeg git jq less openssh-client procps python3 socat unzip xz-utils \
 && useradd --uid 1000 --user-group --create-home --shell /bin/bash agent \
 && install -d -o agent -g agent /workspace

# The optional secret `ca` is a bundle of certificates, for a proxy or a mirror. It stays out of the image.
ARG CONDA_CHANNEL=conda-forge
COPY build/conda.sh /opt/reins/build/
COPY locks/gh /opt/reins/build/gh
COPY --from=codex-acp conda-lock.json /opt/reins/build/node/
RUN --mount=type=bind,from=micromamba,target=/mnt --mount=type=secret,id=ca \
    sh /opt/reins/build/conda.sh gh gh \
 && sh /opt/reins/build/conda.sh node node npm npx

ARG NPM_CONFIG_REGISTRY
COPY build/harnesses.sh /opt/reins/build/
COPY --from=grok . /opt/reins/build/grok
COPY --from=codex . /opt/reins/build/codex
COPY --from=codex-acp . /opt/reins/build/codex-acp
RUN --mount=type=secret,id=ca sh /opt/reins/build/harnesses.sh

FROM programs AS desktop
RUN sh /opt/reins/build/apt.sh install libreoffice-calc-nogui libreoffice-impress-nogui libreoffice-writer-nogui poppler-utils \
    fonts-crosextra-caladea fonts-crosextra-carlito fonts-dejavu-core fonts-liberation fonts-noto-color-emoji fonts-wqy-microhei
ARG CONDA_CHANNEL=conda-forge
COPY locks/editor /opt/reins/build/editor
RUN --mount=type=bind,from=micromamba,target=/mnt --mount=type=secret,id=ca sh /opt/reins/build/conda.sh editor

# Each target ends with the scripts, so that a change to one rebuilds nothing large.
FROM desktop AS full
COPY guard/packages guard/packages-full /opt/reins/build/guard/
RUN sh /opt/reins/build/apt.sh install $(cat /opt/reins/build/guard/*)
COPY base full /opt/reins/
COPY guard /opt/reins/guard
COPY build/finish.sh /opt/reins/build/
RUN sh /opt/reins/build/finish.sh
ENV LANG=C.UTF-8
USER agent
WORKDIR /workspace
CMD ["sleep", "infinity"]

FROM programs AS base
COPY guard/packages /opt/reins/build/guard/
RUN sh /opt/reins/build/apt.sh install $(cat /opt/reins/build/guard/*)
COPY base /opt/reins/
COPY guard /opt/reins/guard
COPY build/finish.sh /opt/reins/build/
RUN sh /opt/reins/build/finish.sh
ENV LANG=C.UTF-8
USER agent
WORKDIR /workspace
CMD ["sleep", "infinity"]
