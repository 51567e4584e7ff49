package calllog;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.MultiTableInputFormat;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Reads records out of HBase's rows, with one task for each region. docs/format.md has the keys. */
final class HbaseCalls {
  private static final byte[] FIELDS_PREFIX = Bytes.toBytes("#");
  private static final String PARTY = "((?:[^_%]|%5F|%25)++)";
  private static final String TIME = "(\\d{14}|\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d)";
  private static final String SECONDS = "0*(\\d{1,10})";
  private static final Pattern MAIN_KEY =
      Pattern.compile(String.join("_", "\\d\\d", PARTY, TIME, PARTY, "([01])", SECONDS));
  private static final Pattern TIME_KEY =
      Pattern.compile(String.join("_", "\\d\\d", TIME, PARTY, PARTY, SECONDS));

  private HbaseCalls() {}

  static Dataset<Row> read(SparkSession spark, JsonNode request) throws IOException {
    List<String> scans = new ArrayList<>();
    for (JsonNode range : request.get("ranges")) {
      Scan scan = new Scan()
          .withStartRow(Bytes.toBytes(range.get("start").asText()))
          .withStopRow(Bytes.toBytes(range.get("stop").asText()))
          .setCacheBlocks(false)
          .setAllowPartialResults(true)
          .setFilter(new FilterList(FilterList.Operator.MUST_PASS_ONE,
              new FirstKeyOnlyFilter(), new ColumnPrefixFilter(FIELDS_PREFIX)));
      scan.setAttribute(Scan.SCAN_ATTRIBUTES_TABLE_NAME, Bytes.toBytes(request.get("table").asText()));
      scans.add(TableMapReduceUtil.convertScanToString(scan));
    }
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    Configuration hbase = HBaseConfiguration.create(context.hadoopConfiguration());
    hbase.setStrings(MultiTableInputFormat.SCANS, scans.toArray(new String[0]));
    hbase.setBoolean("hbase.regionsizecalculator.enable", false); // it would need the right ADMIN
    boolean timeRows = request.get("time_rows").asBoolean();
    JavaRDD<Row> records = context
        .newAPIHadoopRDD(hbase, MultiTableInputFormat.class, ImmutableBytesWritable.class, Result.class)
        .values()
        .flatMap(row -> recordsOf(row, timeRows));
    return spark.createDataFrame(records,
        StructType.fromDDL("caller STRING, time STRING, callee STRING, duration BIGINT, fields STRING"));
  }

  private static Iterator<Row> recordsOf(Result row, boolean timeRow) {
    List<Row> records = new ArrayList<>();
    Matcher key = (timeRow ? TIME_KEY : MAIN_KEY).matcher(Bytes.toString(row.getRow()));
    if (!key.matches()) {
      return records.iterator();
    }
    boolean mirror = !timeRow && key.group(4).equals("0");
    String owner = party(key.group(timeRow ? 2 : 1));
    String peer = party(key.group(3));
    String time = longTime(key.group(timeRow ? 1 : 2));
    long seconds = Long.parseLong(key.group(key.groupCount()));
    if (Functions.secondsOf(time) == null || seconds > 0xFFFFFFFFL) {
      return records.iterator();
    }
    for (Cell cell : row.rawCells()) {
      boolean holdsFields = Bytes.startsWith(CellUtil.cloneQualifier(cell), FIELDS_PREFIX);
      String fields = holdsFields ? Bytes.toString(CellUtil.cloneValue(cell)) : null;
      records.add(RowFactory.create(mirror ? peer : owner, time, mirror ? owner : peer, seconds, fields));
    }
    return records.iterator();
  }

  private static String party(String escaped) {
    return escaped.replace("%5F", "_").replace("%25", "%");
  }

  private static String longTime(String time) {
    return time.length() > 14 ? time : new StringBuilder(time)
        .insert(12, ':').insert(10, ':').insert(8, ' ').insert(6, '-').insert(4, '-').toString();
  }
}
