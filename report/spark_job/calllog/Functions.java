package calllog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.IsoFields;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The SQL functions of a step, and two of SQLite's own. docs/reports.md says what each gives. */
final class Functions {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Functions() {}

  static void addTo(SparkSession spark) {
    spark.udf().register("iso_week", (UDF1<String, String>) Functions::isoWeek, DataTypes.StringType);
    spark.udf().register("unixepoch", (UDF1<String, Long>) Functions::secondsOf, DataTypes.LongType);
    spark.udf().register("json_extract", (UDF2<String, String, String>) Functions::field, DataTypes.StringType);
    spark.udf().register("explode_pairs", (UDF3<String, String, String, List<Row>>) Functions::pairs,
        DataTypes.createArrayType(StructType.fromDDL("key STRING, value STRING")));
    spark.udf().register("steps_before", StepsBefore.function());
  }

  /** Null for anything but a day or a time as the table `calls` has it. */
  static Long secondsOf(String time) {
    if (time == null || (time.length() != 10 && time.length() != 19)) {
      return null;
    }
    try {
      LocalDateTime day = LocalDate.of(number(time, 0, 4), number(time, 5, 7), number(time, 8, 10)).atStartOfDay();
      return (time.length() == 10 ? day : day.withHour(number(time, 11, 13)).withMinute(number(time, 14, 16))
          .withSecond(number(time, 17, 19))).toEpochSecond(ZoneOffset.UTC);
    } catch (DateTimeException | NumberFormatException notATime) {
      return null;
    }
  }

  private static int number(String text, int start, int end) {
    return Integer.parseInt(text, start, end, 10);
  }

  private static String isoWeek(String time) {
    Long seconds = secondsOf(time);
    if (seconds == null) {
      return null;
    }
    LocalDateTime day = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    int week = day.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
    return day.get(IsoFields.WEEK_BASED_YEAR) + (week < 10 ? "-W0" : "-W") + week;
  }

  private static String field(String json, String path) throws IOException {
    if (!path.startsWith("$.")) {
      throw new IllegalArgumentException("on Spark, json_extract takes a path such as '$.disposition'");
    }
    JsonNode value = json == null ? null : JSON.readTree(json).get(path.substring(2).replace("\"", ""));
    return value == null ? null : value.asText();
  }

  private static List<Row> pairs(String text, String betweenPairs, String beforeValue) {
    if (betweenPairs.isEmpty() || beforeValue.isEmpty()) {
      throw new IllegalArgumentException("a separator of explode_pairs is empty");
    }
    List<Row> pairs = new ArrayList<>();
    for (String pair : text == null ? new String[0] : text.split(Pattern.quote(betweenPairs))) {
      String[] parts = pair.split(Pattern.quote(beforeValue), 2);
      if (!pair.isEmpty()) {
        pairs.add(RowFactory.create(parts[0], parts.length < 2 || parts[1].isEmpty() ? null : parts[1]));
      }
    }
    return pairs;
  }
}
