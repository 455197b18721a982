<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.heddle</groupId>
    <artifactId>heddle-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>heddle-slim</artifactId>
  <packaging>pom</packaging>
  <description>Heddle without the debuggers, the profiler, Clang and LLVM's tools.</description>

  <dependencies>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle</artifactId>
      <exclusions>
        <exclusion>
          <groupId>org.graalvm.tools</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <!-- An exclusion cannot name a classifier, so the Java half is added again below. -->
        <exclusion>
          <groupId>org.bytedeco</groupId>
          <artifactId>llvm</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>llvm</artifactId>
      <version>${llvm.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle-llvm</artifactId>
      <version>${project.version}</version>
      <classifier>${native.platform}</classifier>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
