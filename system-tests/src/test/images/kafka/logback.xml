<configuration>
  <appender name="stdout" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level %msg%n</pattern>
    </encoder>
  </appender>
  <!-- Testcontainers waits for a line of this level. -->
  <root level="INFO">
    <appender-ref ref="stdout"/>
  </root>
</configuration>
