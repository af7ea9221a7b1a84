<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.reins</groupId>
    <artifactId>reins-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>reins-launcher</artifactId>
  <description>Makes sandboxes match the scheduler's assignments.</description>

  <dependencies>
    <dependency>
      <groupId>dev.reins</groupId>
      <artifactId>reins-journal-store</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.reins</groupId>
      <artifactId>reins-artifact-store</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.reins</groupId>
      <artifactId>reins-harnesses</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.reins</groupId>
      <artifactId>reins-sandboxes</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vertx</groupId>
      <artifactId>vertx-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.brotli</groupId>
      <artifactId>dec</artifactId>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-core</artifactId>
    </dependency>
  </dependencies>
</project>
