# Maven, with JDK 25 in /opt/java/openjdk.
ARG BUILD_IMAGE=docker.io/library/maven:3.9-eclipse-temurin-25
# Debian or Ubuntu, with the npm that fetches pinned harnesses.
ARG RUNTIME_IMAGE=docker.io/library/node:22-bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
RUN mvn --batch-mode --no-transfer-progress --quiet -Dquick -Dmaven.test.skip=true -pl cli -am package

FROM ${RUNTIME_IMAGE}
USER root
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl git \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --create-home reins \
 && install -d -o reins -g reins -m 700 /var/lib/reins /var/lib/reins-artifacts /var/cache/reins
COPY --from=build /opt/java/openjdk /opt/java/openjdk
COPY --from=build /src/cli/target/lib /opt/reins/cli/target/lib
COPY --from=build /src/cli/target/reins.jar /opt/reins/cli/target/
COPY bin/lib.sh image/reins /opt/reins/bin/
# A checkout's modes depend on its owner's umask.
RUN chmod 755 /opt/reins/bin/*
ENV JAVA_HOME=/opt/java/openjdk PATH=/opt/reins/bin:$PATH REINS_DATA=/var/lib/reins REINS_CACHE=/var/cache/reins
USER reins
WORKDIR /home/reins
ENTRYPOINT ["reins"]
CMD ["up"]
