<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>search</artifactId>
  <version>1.0</version>
  <description>An HTTP service for a fuzzy search of a file's lines, ranked by a Heddle kernel.</description>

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
    <!-- One jar with everything: java -jar target/search-shaded.jar -->
    <profile>
      <id>shaded</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-shade-plugin</artifactId>
            <version>3.6.1</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>shade</goal>
                </goals>
                <configuration>
                  <outputFile>${project.build.directory}/search-shaded.jar</outputFile>
                  <artifactSet>
                    <!-- The debuggers and the profiler. -->
                    <excludes>
                      <exclude>org.graalvm.tools:*</exclude>
                    </excludes>
                  </artifactSet>
                  <filters>
                    <filter>
                      <artifact>*:*</artifact>
                      <excludes>
                        <exclude>**/module-info.class</exclude>
                      </excludes>
                    </filter>
                    <!-- The rest of these jars is Clang and LLVM's tools. -->
                    <filter>
                      <artifact>org.bytedeco:llvm</artifact>
                      <includes>
                        <include>**/*.class</include>
                        <include>META-INF/maven/**</include>
                        <include>**/*LLVM*</include>
                        <include>**/*LTO*</include>
                        <include>**/*Remarks*</include>
                      </includes>
                    </filter>
                  </filters>
                  <transformers>
                    <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                    <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                      <mainClass>com.example.search.Main</mainClass>
                      <manifestEntries>
                        <!-- Truffle does not start without it. -->
                        <Multi-Release>true</Multi-Release>
                        <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                      </manifestEntries>
                    </transformer>
                  </transformers>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Leaves out LLVM, which is 149 MB. Everything is then interpreted. -->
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
