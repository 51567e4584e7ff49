import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;

/** Scans a table with the native client, and prints its row and cell counts. Argument: the table. */
public final class RowCounter {
  public static void main(String[] args) throws Exception {
    long rowCount = 0;
    long cellCount = 0;
    try (Connection hbase = ConnectionFactory.createConnection()) {
      for (Result row : hbase.getTable(TableName.valueOf(args[0])).getScanner(new Scan().setCacheBlocks(false))) {
        rowCount++;
        cellCount += row.size();
      }
    }
    System.out.println(rowCount + " rows, " + cellCount + " cells");
  }
}
