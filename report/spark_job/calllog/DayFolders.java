package calllog;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.regexp_replace;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Reads the records that `calllog export --out` has written, with one task for each day. */
final class DayFolders {
  private DayFolders() {}

  static Dataset<Row> read(SparkSession spark, String folder, String firstDay, String lastDay) {
    return spark.read()
        .schema("caller STRING, callee STRING, time STRING, duration BIGINT, fields STRING, day STRING")
        .option("header", true)
        .option("escape", "\"")
        .option("mode", "FAILFAST")
        .csv(folder)
        .where(col("day").between(firstDay, lastDay))
        .select(party("caller"), col("time"), party("callee"), col("duration"), col("fields"));
  }

  /** An export puts an apostrophe before a party that a spreadsheet would take for a formula. */
  private static Column party(String name) {
    return regexp_replace(col(name), "^'(?=['\\s]*[-=+@])", "").as(name);
  }
}
