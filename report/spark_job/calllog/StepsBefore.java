package calllog;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.expressions.Aggregator;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.functions;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Tuple4;

/** The aggregate steps_before(action, time, target, timeout). It keeps only the rows up to the first target. */
final class StepsBefore extends Aggregator<Tuple4<String, String, String, String>, StepsBefore.Events, Long> {
  private static final long serialVersionUID = 1;
  private static final Comparator<Event> IN_ORDER = Comparator.<Event>comparingDouble(event -> event.time)
      .thenComparing((left, right) -> UTF8String.fromString(left.action).binaryCompare(UTF8String.fromString(right.action)))
      .thenComparing(event -> event.isTarget);

  static UserDefinedFunction function() {
    Encoder<String> text = Encoders.STRING();
    return functions.udaf(new StepsBefore(), Encoders.tuple(text, text, text, text));
  }

  static final class Event implements Serializable {
    private static final long serialVersionUID = 1;
    double time;
    String action;
    boolean isTarget;
    double timeout;
  }

  public static final class Events implements Serializable {
    private static final long serialVersionUID = 1;
    private final ArrayList<Event> all = new ArrayList<>();
    private Event firstTarget;

    void add(Event event) {
      if (firstTarget == null || IN_ORDER.compare(event, firstTarget) < 0) {
        all.add(event);
        firstTarget = event.isTarget ? event : firstTarget;
      }
    }
  }

  @Override
  public Events zero() {
    return new Events();
  }

  @Override
  public Events reduce(Events events, Tuple4<String, String, String, String> row) {
    if (row._1() != null && row._2() != null) {
      Event event = new Event();
      event.action = row._1();
      event.time = seconds(row._2());
      event.isTarget = event.action.equals(row._3());
      event.timeout = seconds(row._4());
      events.add(event);
    }
    return events;
  }

  private static double seconds(String text) {
    Long time = text.contains(":") ? Functions.secondsOf(text) : null;
    return time != null ? time : Double.parseDouble(text);
  }

  @Override
  public Events merge(Events events, Events others) {
    others.all.forEach(events::add);
    return events;
  }

  @Override
  public Long finish(Events events) {
    events.all.sort(IN_ORDER);
    long steps = 0;
    double last = 0;
    for (Event event : events.all) {
      steps = event.time - last > event.timeout ? 0 : steps;
      if (event.isTarget) {
        return steps;
      }
      steps++;
      last = event.time;
    }
    return null;
  }

  @Override
  public Encoder<Events> bufferEncoder() {
    return Encoders.javaSerialization(Events.class);
  }

  @Override
  public Encoder<Long> outputEncoder() {
    return Encoders.LONG();
  }
}
