<configuration>
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %replace(%X{tenant}/%X{runId} ){'^/ ', ''}%logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.reins" level="INFO"/>
  <!-- Kafka warns of each step of an ordinary start, election or reconnection. -->
  <root level="${REINS_LIBRARY_LOG_LEVEL:-ERROR}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
