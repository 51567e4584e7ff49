#include "shipper/ship.h"

#include <algorithm>
#include <array>
#include <deque>

#include "base/retrier.h"
#include "base/text.h"
#include "follower/follower.h"
#include "kafka/topic_writer.h"

namespace calllog {
namespace {

constexpr std::string_view kStandardHeader = "caller,callee,time,duration";

// Four fields of digits and their punctuation. Kafka headers would double the cost of such a line.
bool IsPlainCall(std::string_view line) {
  unsigned char commas = 0;  // without a branch, so that the compiler checks many bytes at once
  unsigned char others = 0;
  for (const char c : line) {
    commas = static_cast<unsigned char>(commas + static_cast<int>(c == ','));
    others |= static_cast<unsigned char>(c > ':' || c < ' ');
  }
  return commas == 3 && others == 0;
}

class TopicDestination : public Destination {
 public:
  TopicDestination(const ShipSettings& settings, const Stop& stop)
      : settings_(settings),
        topic_(settings.kafka, {.name = settings.topic}),
        retrier_(settings.follow ? Retrier::kForEver : std::optional(settings.timeout)),
        cancel_(stop.token(), [this] { retrier_.Cancel(); }) {}

  // Returns the cluster's id. Without --follow, a first connection that fails is taken for a
  // mistake.
  std::string Connect() {
    std::string cluster;
    const auto connect = [&] { cluster = topic_.Connect(); };
    settings_.follow ? retrier_.Run(connect) : connect();
    return cluster;
  }

  void Take(const std::string& file, std::span<const RawRecord> records) override {
    for (const RawRecord& record : records) {
      const bool needs_header = !record.header.empty() &&
                                (record.header != kStandardHeader || !settings_.columns.empty());
      if (!needs_header && IsPlainCall(record.text)) {
        contents_.push_back({record.text});
        continue;
      }
      Labels& labels = labels_.emplace_back(Labels{fmt::format("{}:{}", file, record.line)});
      labels.headers = {{{kOriginKey, labels.origin}, {kHeaderLineKey, record.header}}};
      contents_.push_back({record.text, std::span(labels.headers).first(needs_header ? 2 : 1)});
    }
  }

  void Flush() override {
    retrier_.Run([this] { topic_.Write(contents_); });
    sent_ += contents_.size();
    contents_.clear();
    labels_.clear();
  }

  uint64_t sent() const { return sent_; }

 private:
  struct Labels {
    std::string origin;
    std::array<kafka::Header, 2> headers = {};
  };

  const ShipSettings& settings_;
  kafka::TopicWriter topic_;
  Retrier retrier_;
  const std::stop_callback<std::function<void()>> cancel_;
  std::vector<kafka::Content> contents_;
  std::deque<Labels> labels_;  // `contents_` point into them
  uint64_t sent_ = 0;
};

}  // namespace

ShipSummary Ship(const ShipSettings& settings, const Stop& stop) {
  const Paths own = FollowState::FilesOf(settings.state);
  CheckFollowable(settings.files, own, settings.follow);
  const Parser parser({.columns = settings.columns}, Layout());
  const Scanning scanning{.parser = parser, .follow = settings.follow, .stop = stop};
  TopicDestination topic(settings, stop);
  FollowState state(settings.state);
  // Before connecting, so that a file which is renamed during an outage is known.
  Follower follower(settings.files, own, scanning, state, state.OfTopic(settings.topic));
  try {
    state.Claim(settings.topic, topic.Connect());
  } catch (const Interrupted&) {
    return {};
  }
  follower.Run(topic);
  return {topic.sent(), follower.findings()};
}

}  // namespace calllog
