import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.quotas.QuotaSettingsFactory;
import org.apache.hadoop.hbase.quotas.ThrottleType;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.security.access.UserPermission;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Runs administrative commands on HBase's native client. One process serves many commands, because
 * starting a JVM costs several CPU seconds.
 *
 * <p>Each input line is a command name and its arguments. Each output line is "ok" and the result,
 * or "error" and the exception. Values are URL-encoded and separated by one space.
 */
public final class AdminCommands {
  private static final String OBSERVER = "MirrorObserver";
  private static final int POLL_INTERVAL_MILLIS = 50;
  private static final int WAIT_TIMEOUT_SECONDS = 120;

  private final Connection hbase;
  private final Admin admin;

  private AdminCommands(Connection hbase) throws IOException {
    this.hbase = hbase;
    this.admin = hbase.getAdmin();
  }

  public static void main(String[] args) throws Exception {
    Configuration configuration = HBaseConfiguration.create();
    // The client polls a procedure with its retry backoff. The total retry time stays two minutes.
    configuration.setInt("hbase.client.pause", 10);
    configuration.setInt("hbase.client.retries.number", 70);
    try (Connection hbase = ConnectionFactory.createConnection(configuration)) {
      var commands = new AdminCommands(hbase);
      var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line; (line = input.readLine()) != null; ) {
        String[] words = Arrays.stream(line.split(" ", -1)).map(word -> URLDecoder.decode(word, UTF_8))
            .toArray(String[]::new);
        try {
          System.out.println("ok " + URLEncoder.encode(commands.runCommand(words).toString(), UTF_8));
        } catch (Exception error) {
          System.out.println("error " + URLEncoder.encode(error.toString(), UTF_8));
        }
      }
    }
  }

  private Object runCommand(String[] words) throws Exception {
    switch (words[0]) {
      case "create-namespace" -> admin.createNamespace(NamespaceDescriptor.create(words[1]).build());
      case "drop-matching" -> dropTables(List.of(admin.listTableNames(Pattern.compile(words[1]))));
      case "grant" -> grantPermission(words[1], words[2], words[3]);
      case "is-master-ready" -> { return isMasterReady(); }
      case "count-in-transition" -> { return admin.getClusterMetrics().getRegionStatesInTransition().size(); }
      case "create-directory" -> {
        FileSystem hdfs = FileSystem.get(admin.getConfiguration());
        hdfs.mkdirs(new Path(words[1]));
        hdfs.setOwner(new Path(words[1]), words[2], null);
      }
      default -> { return runTableCommand(TableName.valueOf(words[1]), words); }
    }
    return "";
  }

  private Object runTableCommand(TableName name, String[] words) throws Exception {
    switch (words[0]) {
      case "create" -> createTable(buildPlainTable(name));
      case "create-with-observer" -> createTable(buildPlainTable(name).setCoprocessor(OBSERVER));
      case "create-format-1" -> createTable(buildFormat1Table(name));
      case "drop" -> dropTables(listWithCompanion(name));
      case "disable" -> admin.disableTable(name);
      case "enable" -> admin.enableTable(name);
      case "is-available" -> { return admin.tableExists(name) && admin.isTableAvailable(name); }
      case "snapshot" -> {
        for (TableName table : listWithCompanion(name)) {
          admin.snapshot(table.getQualifierAsString() + "-backup", table);
        }
      }
      case "restore" -> {
        for (TableName table : listWithCompanion(name)) {
          admin.disableTable(table);
          admin.restoreSnapshot(table.getQualifierAsString() + "-backup");
          admin.enableTable(table);
        }
      }

      case "add-family" -> admin.addColumnFamily(name, ColumnFamilyDescriptorBuilder.of(words[2]));
      case "remove-family" -> admin.deleteColumnFamily(name, Bytes.toBytes(words[2]));
      case "attach-observer" -> admin.modifyTable(copyDescriptor(name).setCoprocessor(OBSERVER).build());
      case "detach-observer" -> admin.modifyTable(copyDescriptor(name).removeCoprocessor(OBSERVER).build());
      case "skip-wal" -> admin.modifyTable(copyDescriptor(name).setDurability(Durability.SKIP_WAL).build());
      case "replicate" -> modifyFamilies(name, family -> family.setScope(1));
      case "gzip" -> {
        for (TableName table : listWithCompanion(name)) {
          modifyFamilies(table, family -> family.setCompressionType(Algorithm.GZ));
        }
      }
      case "throttle" -> admin.setQuota(QuotaSettingsFactory.throttleTable(
          name, ThrottleType.valueOf(words[2]), Long.parseLong(words[3]), TimeUnit.SECONDS));

      case "load" -> loadRows(name, words[2]);
      case "dump" -> { return dumpRows(name); }
      case "compact" -> { return compactTable(name); }
      case "get-first-timestamp" -> {
        try (var scanner = hbase.getTable(name).getScanner(new Scan())) {
          return scanner.next().rawCells()[0].getTimestamp();
        }
      }
      default -> { return runRegionCommand(name, words); }
    }
    return "";
  }

  private Object runRegionCommand(TableName name, String[] words) throws Exception {
    List<RegionInfo> regions = admin.getRegions(name).stream().sorted().toList();
    byte[][] regionNames = regions.stream().map(RegionInfo::getRegionName).toArray(byte[][]::new);
    switch (words[0]) {
      case "get-first-region-port" -> { return hbase.getRegionLocator(name).getAllRegionLocations().get(0).getPort(); }
      case "close-first-region" -> admin.unassign(regionNames[0]);
      case "open-first-region" -> admin.assign(regionNames[0]);
      case "split-first-region" -> admin.splitRegionAsync(regionNames[0]).get();
      case "split" -> admin.split(name, Bytes.toBytes(words[2]));
      case "merge-first-two" -> admin.mergeRegionsAsync(Arrays.copyOf(regionNames, 2), false).get();
      case "merge-all" -> admin.mergeRegionsAsync(regionNames, false).get();
      // To the clients of a single region server, this is the same as a move.
      case "reassign" -> {
        for (byte[] region : regionNames) {
          admin.unassign(region);
          admin.assign(region);
        }
      }
      // Moves the regions round-robin, starting at the server with the given index.
      case "distribute" -> {
        var servers = admin.getRegionServers().stream().sorted().toList();
        int serverIndex = Integer.parseInt(words[2]);
        for (RegionInfo region : regions) {
          admin.move(region.getEncodedNameAsBytes(), servers.get(serverIndex++ % servers.size()));
        }
      }
      default -> throw new IllegalArgumentException("unknown command " + words[0]);
    }
    return "";
  }

  /** The table of the Java pipeline. */
  private static TableDescriptorBuilder buildPlainTable(TableName name) {
    return TableDescriptorBuilder.newBuilder(name)
        .setColumnFamily(ColumnFamilyDescriptorBuilder.of("f1"))
        .setColumnFamily(ColumnFamilyDescriptorBuilder.of("f2"));
  }

  /** The table that calllog created in format version 1. */
  private static TableDescriptorBuilder buildFormat1Table(TableName name) {
    var callers = buildFormat1Family("f1")
        .setConfiguration("calllog.format", "1")
        .setConfiguration("calllog.regions", "6")
        .setConfiguration("calllog.timezone", "UTC")
        .setConfiguration("calllog.cells", "classic");
    return TableDescriptorBuilder.newBuilder(name)
        .setColumnFamily(callers.build())
        .setColumnFamily(buildFormat1Family("f2").build());
  }

  private static ColumnFamilyDescriptorBuilder buildFormat1Family(String name) {
    return ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(name))
        .setDataBlockEncoding(DataBlockEncoding.PREFIX)
        .setConfiguration("hbase.hstore.compaction.min", "8");
  }

  private void createTable(TableDescriptorBuilder table) throws IOException {
    admin.createTable(table.build(), Bytes.toByteArrays("00|,01|,02|,03|,04|,05|".split(",")));
  }

  private void dropTables(List<TableName> tables) throws Exception {
    List<Future<Void>> procedures = new ArrayList<>();
    for (TableName table : tables) {
      if (admin.isTableEnabled(table)) procedures.add(admin.disableTableAsync(table));
    }
    waitForProcedures(procedures);
    procedures.clear();
    for (TableName table : tables) procedures.add(admin.deleteTableAsync(table));
    waitForProcedures(procedures);
  }

  private List<TableName> listWithCompanion(TableName name) throws IOException {
    TableName companion = TableName.valueOf(name + ".companion");
    return admin.tableExists(companion) ? List.of(name, companion) : List.of(name);
  }

  private TableDescriptorBuilder copyDescriptor(TableName name) throws IOException {
    return TableDescriptorBuilder.newBuilder(admin.getDescriptor(name));
  }

  private void modifyFamilies(TableName name, UnaryOperator<ColumnFamilyDescriptorBuilder> change) throws IOException {
    TableDescriptorBuilder table = copyDescriptor(name);
    for (var family : admin.getDescriptor(name).getColumnFamilies()) {
      table.modifyColumnFamily(change.apply(ColumnFamilyDescriptorBuilder.newBuilder(family)).build());
    }
    admin.modifyTable(table.build());
  }

  /** Compacts the table and its companion to one file for each store, and returns their size in bytes. */
  private long compactTable(TableName name) throws Exception {
    long byteCount = 0;
    for (TableName table : listWithCompanion(name)) {
      admin.flush(table);
      List<RegionMetrics> regions = new ArrayList<>();
      do {
        admin.majorCompact(table);
        do {
          Thread.sleep(500);
        } while (admin.getCompactionState(table) != CompactionState.NONE);
        regions.clear();
        for (ServerName server : admin.getRegionServers()) {
          regions.addAll(admin.getRegionMetrics(server, table));
        }
      } while (regions.stream().anyMatch(region -> region.getStoreFileCount() > region.getStoreCount()));
      byteCount += regions.stream().mapToLong(region -> (long) region.getStoreFileSize().get(Size.Unit.BYTE)).sum();
    }
    return byteCount;
  }

  /** Applies `rows`, which have the format of {@link #dumpRows}. A key without cells deletes its row. */
  private void loadRows(TableName name, String rows) throws IOException {
    try (BufferedMutator table = hbase.getBufferedMutator(name)) {
      for (String line : rows.lines().toList()) {
        String[] fields = line.split("\t");
        Put put = new Put(Bytes.toBytes(fields[0]));
        for (int i = 1; i < fields.length; i++) {
          String[] cell = fields[i].split("[:=]", 3);
          put.addColumn(Bytes.toBytes(cell[0]), Bytes.toBytes(cell[1]), Bytes.toBytes(cell[2]));
        }
        table.mutate(put.isEmpty() ? new Delete(put.getRow()) : put);
      }
    }
  }

  /** Returns one line for each row: the key, and then FAMILY:QUALIFIER=VALUE after a tab for each cell. */
  private String dumpRows(TableName name) throws IOException {
    var text = new StringBuilder();
    try (var scanner = hbase.getTable(name).getScanner(new Scan())) {
      for (Result row : scanner) {
        text.append(Bytes.toString(row.getRow()));
        row.getNoVersionMap().forEach((family, cells) -> cells.forEach((qualifier, value) ->
            text.append('\t').append(Bytes.toString(family)).append(':').append(Bytes.toString(qualifier))
                .append('=').append(Bytes.toString(value))));
        text.append('\n');
      }
    }
    return text.toString();
  }

  /** A master accepts requests before its quota manager has started, and fails some of them until then. */
  private boolean isMasterReady() {
    try {
      admin.isRpcThrottleEnabled();
      return true;
    } catch (IOException initializing) {
      return false;
    }
  }

  /** `scope` is a table, @NAMESPACE or *. `actionCodes` replace the user's earlier permissions there. */
  private void grantPermission(String scope, String user, String actionCodes) throws Exception {
    Permission.Builder builder = scope.equals("*") ? Permission.newBuilder()
        : scope.startsWith("@") ? Permission.newBuilder(scope.substring(1))
        : Permission.newBuilder(TableName.valueOf(scope));
    Permission permission = builder.withActionCodes(Bytes.toBytes(actionCodes)).build();
    admin.grant(new UserPermission(user, permission), false);
    // The master, too, receives the change asynchronously through ZooKeeper.
    waitUntil(() -> admin.hasUserPermissions(user, List.of(permission)).get(0), "the grant to " + user);
  }

  private static void waitForProcedures(List<Future<Void>> procedures) throws Exception {
    for (Future<Void> procedure : procedures) procedure.get(WAIT_TIMEOUT_SECONDS, TimeUnit.SECONDS);
  }

  private static void waitUntil(Callable<Boolean> condition, String description) throws Exception {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(WAIT_TIMEOUT_SECONDS);
    while (!condition.call()) {
      if (System.nanoTime() > deadline) {
        throw new IOException("timeout after " + WAIT_TIMEOUT_SECONDS + " s while waiting for " + description);
      }
      Thread.sleep(POLL_INTERVAL_MILLIS);
    }
  }
}
