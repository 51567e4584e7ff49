#pragma once

#include <optional>
#include <string>

#include "consumer/trail.h"
#include "kafka/message.h"

namespace calllog {

// A reader's place in one partition, whose log may be cut and written again under it: by an unclean
// election, or when the topic is recreated. Offsets do not show that. So wherever it can have
// happened, the cursor has its marks fetched again, newest first, and goes on after the first one
// that Kafka still holds.
class Cursor {
 public:
  // What to do with a message.
  struct Step {
    bool take = false;
    std::optional<kafka::Offset> seek;
    std::optional<kafka::Offset> rewound_to;  // the log has changed from about here on
  };

  // `committed` is negative if there is none.
  Cursor(kafka::Offset committed, Trail trail);

  // Where the first fetch must begin.
  kafka::Offset start() const { return probing_ ? trail_.newest().offset : next_; }

  // Takes the message and returns true if nothing about it is in doubt. Otherwise call Examine.
  bool Advance(const kafka::Message& message);
  // `oldest` is the first offset that the broker still has.
  Step Examine(const kafka::Message& message, kafka::Offset oldest);

  // The log may have changed unseen. The next message starts a check.
  void Doubt() { doubted_ = true; }
  // The log was seen to end before what was read.
  void Shortened() { doubted_ = shortened_ = true; }

  // Marks the last record that was taken, if there is one.
  std::optional<Mark> MarkLast();

 private:
  // What a fingerprint is made of. Few records get one, and copying costs less than hashing.
  struct Sample {
    void Fill(const kafka::Message& message);
    Mark ToMark() const;

    kafka::Offset offset = 0;
    int64_t timestamp = 0;
    size_t size = 0;
    std::string head;
  };

  void Take(const kafka::Message& message);
  Step Probe();
  Step Compare(const kafka::Message& message, kafka::Offset oldest);
  Step StartOver();

  Trail trail_;
  kafka::Offset next_;
  std::optional<int32_t> broker_;  // of the last message
  Sample last_;
  bool last_is_unmarked_ = false;
  std::optional<Mark> last_mark_;
  bool probing_;  // the next message should be the trail's newest
  bool doubted_ = false;
  bool shortened_ = false;
  bool diverged_ = false;  // a probe of this check has failed
};

}  // namespace calllog
