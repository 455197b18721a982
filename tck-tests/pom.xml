<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.heddle</groupId>
    <artifactId>heddle-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>heddle-tck-tests</artifactId>
  <description>Tests that run whole programs and the launcher.</description>

  <properties>
    <!-- Most test code runs briefly, and C2 would take a quarter of the time. An empty value brings it back. -->
    <tests.jit>-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m</tests.jit>
    <!-- Most tests keep only one core busy. -->
    <tests.jvms>2</tests.jvms>
    <tck.version>24.2.0</tck.version>
  </properties>

  <!-- The TCK is older than Truffle, and must not bring its own. -->
  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.graalvm.truffle</groupId>
        <artifactId>truffle-api</artifactId>
        <version>${graalvm.version}</version>
      </dependency>
      <dependency>
        <groupId>org.graalvm.sdk</groupId>
        <artifactId>collections</artifactId>
        <version>${graalvm.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle-launcher</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.obermuhlner</groupId>
      <artifactId>big-math</artifactId>
      <version>2.3.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.json</groupId>
      <artifactId>json</artifactId>
      <version>20250517</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.graalvm.js</groupId>
      <artifactId>js-language</artifactId>
      <version>${graalvm.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.graalvm.truffle</groupId>
      <artifactId>truffle-tck-tests</artifactId>
      <version>${tck.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.graalvm.truffle</groupId>
      <artifactId>truffle-tck-instrumentation</artifactId>
      <version>${tck.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>${quiet.jvm} ${tests.jit} -ea -Xss64m -XX:+UnlockExperimentalVMOptions -XX:+EnableJVMCI -XX:-UseJVMCICompiler "--upgrade-module-path=${project.basedir}/../launcher/target/jit"</argLine>
          <forkCount>${tests.jvms}</forkCount>
          <!-- Tests keep out of the user's own kernel cache. -->
          <environmentVariables>
            <XDG_CACHE_HOME>${project.build.directory}/cache</XDG_CACHE_HOME>
          </environmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- To share out the test classes, Surefire loads them in Maven's own JVM, which must then be as new as they are. -->
    <profile>
      <id>older-maven-jvm</id>
      <activation>
        <jdk>(,25)</jdk>
      </activation>
      <properties>
        <tests.jvms>1</tests.jvms>
      </properties>
    </profile>
  </profiles>
</project>
