<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.reins</groupId>
    <artifactId>reins-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>reins-cli</artifactId>
  <description>The reins command, its configuration and the embedded broker.</description>

  <dependencies>
    <dependency>
      <groupId>dev.reins</groupId>
      <artifactId>reins-launcher</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.reins</groupId>
      <artifactId>reins-projector</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.reins</groupId>
      <artifactId>reins-gateway</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-yaml</artifactId>
    </dependency>
  </dependencies>
</project>
