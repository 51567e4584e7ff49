#include "cli/input_options.h"

namespace calllog::cli {

void DeclareInput(Options& options, InputSettings& input) {
  options.Group("Input");
  options.Text("format", "NAME|FILE", "A switch's format; calllog formats lists them",
               input.format);
  options.Text(
      "columns", "LIST",
      "The columns by name (caller=src,callee=dst) or in order (caller,callee,time,duration)",
      input.columns);
  options.Text("drop", "NAME,...", "Further fields that must not be stored", input.drop);
  options.Text("unwrap", "KEY", "The record is the object or line under this JSON key",
               input.unwrap);
  options.Flag("any-party", "Take a party that is not a number as it is", input.any_party);
  options.Text("time-format", "FORMAT",
               "Such as 'dd/MM/yyyy HH:mm:ss', epoch or epoch-ms, or as for strptime",
               input.time_format);
  options.Text("input-timezone", "ZONE", "The zone of times without an offset, if not the table's",
               input.input_timezone);
  options.Text("duration-unit", "s|ms|us|ns", "The unit of a duration that is only a number [s]",
               input.duration_unit);
  options.Flag("empty-duration-is-zero", "An empty duration means an unanswered call",
               input.empty_duration_is_zero);
  options.Text("encoding", "NAME", "The input's encoding, for iconv [UTF-8]", input.encoding);
}

}  // namespace calllog::cli
