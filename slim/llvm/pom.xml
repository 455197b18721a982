<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.heddle</groupId>
    <artifactId>heddle-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../..</relativePath>
  </parent>

  <artifactId>heddle-llvm</artifactId>
  <packaging>pom</packaging>
  <description>The jar of org.bytedeco:llvm for one platform, with only the libraries that Heddle loads.</description>

  <licenses>
    <license>
      <name>Apache-2.0 WITH LLVM-exception</name>
      <url>https://llvm.org/LICENSE.txt</url>
    </license>
  </licenses>

  <properties>
    <libraries>${project.build.directory}/${native.platform}</libraries>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.bytedeco</groupId>
                  <artifactId>llvm</artifactId>
                  <version>${llvm.version}</version>
                  <classifier>${native.platform}</classifier>
                </artifactItem>
              </artifactItems>
              <!-- JavaCPP links LTO and Remarks too. The descriptor keeps the module's name. -->
              <includes>**/module-info.class,org/bytedeco/llvm/*/*LLVM*,org/bytedeco/llvm/*/*LTO*,org/bytedeco/llvm/*/*Remarks*</includes>
              <outputDirectory>${libraries}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classesDirectory>${libraries}</classesDirectory>
              <classifier>${native.platform}</classifier>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
