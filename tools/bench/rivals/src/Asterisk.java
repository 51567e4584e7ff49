import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads a clean line of Asterisk's Master.csv. */
final class Asterisk {
  private static final List<String> NAMES = List.of(
      "account", "caller", "callee", "context", "clid", "channel", "dstchannel", "lastapp", "lastdata",
      "time", "answer_time", "end_time", "total_seconds", "duration", "disposition", "amaflags", "call_id", "userfield");
  private static final Set<String> PARTS = Set.of("caller", "callee", "time", "duration");
  private static final int[] FIELDS_BY_NAME = IntStream.range(0, NAMES.size()).boxed()
      .filter(i -> !PARTS.contains(NAMES.get(i))).sorted(Comparator.comparing(NAMES::get)).mapToInt(i -> i).toArray();

  private Asterisk() {}

  /** The four parts as {@link Rows} takes them, and then the further fields as canonical JSON. */
  static String[] parse(String line) {
    List<String> values = split(line);
    StringBuilder json = new StringBuilder(512);
    for (int i : FIELDS_BY_NAME) {
      if (!values.get(i).isEmpty()) {
        json.append(json.isEmpty() ? "{\"" : ",\"").append(NAMES.get(i)).append("\":\"")
            .append(values.get(i).replace("\\", "\\\\").replace("\"", "\\\"")).append('"');
      }
    }
    String duration = "0".repeat(Math.max(0, 4 - values.get(13).length())) + values.get(13);
    return new String[] {values.get(1), values.get(2), values.get(9), duration, json.append('}').toString()};
  }

  private static List<String> split(String line) {
    List<String> values = new ArrayList<>(NAMES.size());
    for (int start = 0, end = 0; start < line.length(); start = end + 1) {
      if (line.charAt(start) == '"') {
        end = start;
        do {
          end = line.indexOf('"', end + 1) + 1;
        } while (line.startsWith("\"", end));
        values.add(line.substring(start + 1, end - 1).replace("\"\"", "\""));
      } else {
        end = line.indexOf(',', start);
        values.add(line.substring(start, end));
      }
    }
    return values;
  }
}
