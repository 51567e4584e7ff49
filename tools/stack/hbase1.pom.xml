<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>calllog</groupId>
  <artifactId>hbase1-jars</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <!-- The HBase that the Java pipeline's users have. It needs Java 8. -->
  <dependencies>
    <dependency>
      <groupId>org.apache.hbase</groupId><artifactId>hbase-thrift</artifactId><version>1.3.1</version>
      <exclusions><exclusion><groupId>jdk.tools</groupId><artifactId>jdk.tools</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>
</project>
