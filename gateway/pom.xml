<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.reins</groupId>
    <artifactId>reins-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>reins-gateway</artifactId>
  <description>The HTTP and WebSocket API, and the console.</description>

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
      <groupId>io.vertx</groupId>
      <artifactId>vertx-web</artifactId>
    </dependency>
    <!-- The console's UI library. ConsoleRoutes names the version too. -->
    <dependency>
      <groupId>org.webjars.npm</groupId>
      <artifactId>preact</artifactId>
      <version>10.26.4</version>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vertx</groupId>
      <artifactId>vertx-auth-jwt</artifactId>
    </dependency>
  </dependencies>
</project>
