<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.reins</groupId>
    <artifactId>reins-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>reins-artifact-store</artifactId>
  <description>Keeps, serves and erases the files that runs hand back, in a directory or in S3.</description>

  <dependencies>
    <dependency>
      <groupId>dev.reins</groupId>
      <artifactId>reins-schemas</artifactId>
    </dependency>
  </dependencies>
</project>
