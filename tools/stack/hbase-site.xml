<configuration>
  <!-- The stack script passes each stack.* value as a system property. -->
  <property><name>hbase.cluster.distributed</name><value>false</value></property>
  <property><name>hbase.tmp.dir</name><value>${stack.dir}/hbase</value></property>
  <property><name>hbase.unsafe.stream.capability.enforce</name><value>false</value></property>
  <property><name>hbase.wal.provider</name><value>filesystem</value></property>
  <!-- Hadoop's usual local file system holds the log's end in memory, where a crash loses it. -->
  <property><name>fs.file.impl</name><value>org.apache.hadoop.fs.RawLocalFileSystem</value></property>
  <property><name>hbase.hregion.memstore.mslab.enabled</name><value>${stack.mslab}</value></property>
  <!-- The master delays each batch of region assignments by these times, 150 ms each by default. -->
  <property><name>hbase.procedure.remote.dispatcher.delay.msec</name><value>10</value></property>
  <property><name>hbase.assignment.dispatch.wait.msec</name><value>10</value></property>

  <property><name>hbase.zookeeper.quorum</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPortAddress</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPort</name><value>${stack.zookeeper.port}</value></property>
  <!-- A standalone HBase would abort after a pause of ten seconds. -->
  <property><name>zookeeper.session.timeout.localHBaseCluster</name><value>300000</value></property>
  <property><name>hbase.zookeeper.property.maxSessionTimeout</name><value>300000</value></property>
  <property><name>hbase.master.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.master.hostname</name><value>localhost</value></property>
  <property><name>hbase.master.port</name><value>${stack.master.port}</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.regionserver.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.unsafe.regionserver.hostname</name><value>localhost</value></property>
  <property><name>hbase.regionserver.port</name><value>${stack.regionserver.port}</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>

  <property><name>hbase.regionserver.thrift.http</name><value>${stack.http}</value></property>
  <property><name>hbase.thrift.ssl.enabled</name><value>${stack.tls}</value></property>
  <property><name>hbase.thrift.ssl.keystore.store</name><value>${stack.dir}/keystore.p12</value></property>
  <property><name>hbase.thrift.ssl.keystore.type</name><value>pkcs12</value></property>
  <property><name>hbase.thrift.ssl.keystore.password</name><value>local-only</value></property>
</configuration>
