<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>calllog</groupId>
  <artifactId>flink-jars</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <!-- Jars that FlinkJob needs beside those of HBase and Kafka. -->
  <dependencies>
    <dependency><groupId>org.apache.flink</groupId><artifactId>flink-clients</artifactId><version>1.19.1</version></dependency>
    <dependency><groupId>org.apache.flink</groupId><artifactId>flink-connector-base</artifactId><version>1.19.1</version></dependency>
    <dependency><groupId>org.apache.flink</groupId><artifactId>flink-connector-kafka</artifactId><version>3.2.0-1.19</version></dependency>
    <dependency>
      <groupId>org.apache.flink</groupId><artifactId>flink-connector-hbase-base</artifactId><version>4.0.0-1.19</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>
</project>
