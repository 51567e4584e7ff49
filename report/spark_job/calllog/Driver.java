package calllog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;

/**
 * Does on Spark what `calllog report` asks for. Each line of standard input is a request: a JSON
 * object with an "id", and with its kind under "do". Requests run side by side. Each gets lines with
 * a "row", if it has any, and then one without. The job ends when its input does.
 */
public final class Driver {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
  private final Map<String, SparkSession> sessions = new ConcurrentHashMap<>();
  private final SparkSession spark;
  private volatile Warehouse warehouse;

  private Driver(JsonNode settings) {
    SparkConf conf = new SparkConf();
    texts(settings).forEach(conf::setIfMissing);
    conf.setIfMissing("spark.log.level", "ERROR");
    conf.setIfMissing("spark.ui.enabled", "false"); // it would listen on every address
    conf.setIfMissing("spark.ui.showConsoleProgress", "false");
    if (conf.get("spark.master").startsWith("local")) {
      conf.setIfMissing("spark.driver.host", "127.0.0.1");
    }
    conf.set("spark.hadoopRDD.ignoreEmptySplits", "false"); // a region of unknown size looks empty
    // These make a workflow's SQL mean the same on every cluster, and as much as possible as in SQLite.
    conf.set("spark.sql.catalogImplementation", "in-memory");
    conf.set("spark.sql.sources.default", "parquet");
    conf.set("spark.sql.ansi.enabled", "true");
    conf.set("spark.sql.ansi.doubleQuotedIdentifiers", "true");
    conf.set("spark.sql.variable.substitute", "false");
    spark = SparkSession.builder().config(conf).appName("calllog report").getOrCreate();
  }

  public static void main(String[] args) throws IOException {
    System.setOut(System.err);
    Driver driver = new Driver(JSON.readTree(args[0]));
    ExecutorService threads = Executors.newCachedThreadPool();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      JsonNode request = JSON.readTree(line);
      threads.execute(() -> driver.answer(request));
    }
    driver.spark.stop();
    if (driver.warehouse != null) {
      driver.warehouse.cleanUp();
    }
    System.exit(0);
  }

  private void answer(JsonNode request) {
    ObjectNode reply = JSON.createObjectNode();
    try {
      run(request, reply);
    } catch (Throwable failure) {
      reply.put("error", describe(failure));
      if (failure instanceof AnalysisException refusal && refusal.line().isDefined()) {
        reply.put("line", (Integer) refusal.line().get());
      }
    }
    send(request, reply);
  }

  private void run(JsonNode request, ObjectNode reply) throws IOException {
    String name = request.path("session").asText();
    SparkSession session = sessions.get(name);
    switch (request.get("do").asText()) {
      case "begin" ->
          warehouse = new Warehouse(request.get("warehouse").asText(), spark.sparkContext().hadoopConfiguration());
      case "open" -> sessions.put(name, open(name, texts(request.get("settings"))));
      case "read-hbase" -> HbaseCalls.read(session, request).createOrReplaceTempView("sightings");
      case "read-days" -> DayFolders.read(session, request.get("folder").asText(), request.get("from").asText(),
          request.get("to").asText()).createOrReplaceTempView("sightings");
      case "insert" -> insert(session, request.get("table").asText(), request.get("rows"));
      case "sql" -> select(session, request, reply);
      case "check" -> warehouse.check(texts(request.get("tables")).keySet());
      case "deliver" -> warehouse.deliver(texts(request.get("tables")));
      default -> throw new IllegalArgumentException("calllog-spark.jar is from another release of calllog");
    }
  }

  private SparkSession open(String name, Map<String, String> settings) {
    SparkSession session = spark.newSession();
    Functions.addTo(session);
    settings.forEach(session.conf()::set);
    session.sql("DROP DATABASE IF EXISTS `" + name + "` CASCADE");
    String location = warehouse.folderOf(name).toString();
    session.sql("CREATE DATABASE `" + name + "` LOCATION '" + location.replaceAll("['\\\\]", "\\\\$0") + "'");
    session.sql("USE `" + name + "`");
    return session;
  }

  private static void insert(SparkSession session, String table, JsonNode texts) {
    List<Row> rows = new ArrayList<>();
    texts.forEach(row -> rows.add(RowFactory.create(JSON.convertValue(row, Object[].class))));
    session.createDataFrame(rows, session.table(table).schema()).coalesce(1).write().insertInto(table);
  }

  private void select(SparkSession session, JsonNode request, ObjectNode reply) throws IOException {
    Map<String, Object> parameters = new HashMap<>();
    request.path("parameters").properties().forEach(
        each -> parameters.put(each.getKey(), JSON.convertValue(each.getValue(), Object.class)));
    Dataset<Row> result = session.sql(request.get("sql").asText(), parameters);
    ArrayNode columns = reply.putArray("columns");
    ArrayNode types = reply.putArray("types");
    for (StructField column : result.schema().fields()) {
      columns.add(column.name());
      types.add(sqliteType(column.dataType()));
    }
    if (columns.isEmpty()) {
      return;
    }
    Iterator<Row> rows = request.has("most_rows")
        ? result.takeAsList(request.get("most_rows").asInt()).iterator()
        : result.toLocalIterator();
    while (rows.hasNext()) {
      Row row = rows.next();
      ObjectNode message = JSON.createObjectNode();
      ArrayNode values = message.putArray("row");
      for (int i = 0; i < row.size(); i++) {
        Object value = row.get(i);
        values.addPOJO(value == null || value instanceof Number || value instanceof Boolean ? value : value.toString());
      }
      send(request, message);
    }
  }

  private static String sqliteType(DataType type) {
    if (type instanceof IntegralType || type instanceof BooleanType) {
      return "INTEGER";
    }
    return type instanceof NumericType ? "REAL" : "TEXT";
  }

  private synchronized void send(JsonNode request, ObjectNode message) {
    message.set("id", request.get("id"));
    try {
      out.write(("calllog " + JSON.writeValueAsString(message) + "\n").getBytes(StandardCharsets.UTF_8));
      if (!message.has("row")) {
        out.flush();
      }
    } catch (IOException calllogHasEnded) {
      System.exit(1);
    }
  }

  private static String describe(Throwable failure) {
    if (failure instanceof NoClassDefFoundError && failure.getMessage().contains("hbase")) {
      return "Spark lacks HBase's client; add --spark-arg=--jars=\"$(hbase mapredcp | tr : ,)\"";
    }
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String message = firstLine(failure);
    return message.contains(firstLine(root)) ? message : message + ": " + firstLine(root);
  }

  private static String firstLine(Throwable failure) {
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString()).strip().split("\n", 2)[0];
  }

  private static Map<String, String> texts(JsonNode object) {
    Map<String, String> texts = new HashMap<>();
    object.properties().forEach(each -> texts.put(each.getKey(), each.getValue().asText()));
    return texts;
  }
}
