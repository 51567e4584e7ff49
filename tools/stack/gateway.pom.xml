<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>calllog</groupId>
  <artifactId>gateway-jars</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <!-- hbase-thrift resolves only up to an older release than hbase-server, so the gateway has its own class path. -->
  <dependencies>
    <dependency><groupId>org.apache.hbase</groupId><artifactId>hbase-server</artifactId><version>${stack.version}</version></dependency>
    <dependency><groupId>org.apache.hbase</groupId><artifactId>hbase-thrift</artifactId><version>${stack.version}</version></dependency>
    <dependency><groupId>org.apache.logging.log4j</groupId><artifactId>log4j-slf4j-impl</artifactId><version>2.24.3</version></dependency>
    <dependency><groupId>org.apache.logging.log4j</groupId><artifactId>log4j-core</artifactId><version>2.24.3</version></dependency>
    <dependency><groupId>org.apache.logging.log4j</groupId><artifactId>log4j-1.2-api</artifactId><version>2.24.3</version></dependency>
  </dependencies>
</project>
