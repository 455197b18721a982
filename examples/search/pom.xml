<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>search</artifactId>
  <version>1.0</version>
  <description>A fuzzy search of a file's lines, ranked by a Heddle kernel.</description>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>25</maven.compiler.release>
    <heddle.version>0.1.0-SNAPSHOT</heddle.version>
    <libraries>${project.build.directory}/lib</libraries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle</artifactId>
      <version>${heddle.version}</version>
    </dependency>
  </dependencies>

  <build>
    <finalName>search</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <compilerArgs>
            <arg>-Xlint:all</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.6</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${libraries}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Leaves out LLVM and CUDA, which are 155 MB. Kernels are then interpreted. -->
    <profile>
      <id>interpreted</id>
      <properties>
        <libraries>${project.build.directory}/lib-interpreted</libraries>
      </properties>
      <dependencies>
        <dependency>
          <groupId>dev.heddle</groupId>
          <artifactId>heddle</artifactId>
          <version>${heddle.version}</version>
          <exclusions>
            <exclusion>
              <groupId>dev.heddle</groupId>
              <artifactId>heddle-gpu-backend</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
