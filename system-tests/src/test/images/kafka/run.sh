#!/bin/bash
# What Testcontainers calls in apache/kafka: KAFKA_A_B becomes the setting a.b, the log is formatted, and Kafka runs.
set -euo pipefail
logs=/tmp/kafka-logs
settings=/tmp/server.properties
echo "log.dirs=$logs" >"$settings"
for variable in "${!KAFKA_@}"; do
  name=${variable#KAFKA_}
  name=${name,,}
  echo "${name//_/.}=${!variable}" >>"$settings"
done
java=(/opt/java/openjdk/bin/java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m -cp '/opt/kafka/libs/*')
java+=(-Dlogback.configurationFile=/etc/kafka/docker/logback.xml)
"${java[@]}" kafka.tools.StorageTool format --cluster-id "$CLUSTER_ID" --config "$settings"
exec "${java[@]}" kafka.Kafka "$settings"
