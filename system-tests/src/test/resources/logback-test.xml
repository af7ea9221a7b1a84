<configuration>
  <!-- The tests' own Kafka clients complain whenever a test stops their broker. -->
  <root level="OFF"/>
</configuration>
