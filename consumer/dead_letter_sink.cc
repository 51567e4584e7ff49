#include "consumer/dead_letter_sink.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "kafka/topic_writer.h"

namespace calllog {
namespace {

class DeadLetterFile : public DeadLetterSink {
 public:
  explicit DeadLetterFile(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }

  void Check() override {
    const auto folder = std::filesystem::absolute(path_).parent_path();
    if (access(path_.c_str(), R_OK | W_OK) == 0) return;
    if (errno == ENOENT && access(folder.c_str(), W_OK) == 0) return;
    const std::string reason = std::generic_category().message(errno);
    throw NeedsOperator("dead letters cannot be kept in {}: {}", path_.string(), reason);
  }

  void Keep(std::span<const std::string> letters) override {
    std::string lines;
    for (const std::string& letter : letters) lines.append(letter).append(1, '\n');
    try {
      Append(lines);
    } catch (const Error& error) {
      throw NeedsOperator("dead letters cannot be kept: {}", error.what());
    }
  }

 private:
  // The file is opened each time, so that an operator can move it away.
  void Append(const std::string& lines) const {
    const File file(path_, O_RDWR | O_CREAT | O_APPEND);
    file.Lock(/*exclusive=*/true);
    const uint64_t size = file.Size();
    try {
      if (size == 0) SyncParent(path_);
      if (size > 0 && file.ReadAt(size - 1, 1) != "\n") file.Write("\n");  // torn by a crash
      file.Write(lines);
      file.Sync();
    } catch (const Error&) {
      if (file.Size() > size) file.Truncate(size);
      throw;
    }
  }

  const std::filesystem::path path_;
};

class DeadLetterTopic : public DeadLetterSink {
 public:
  // A letter is larger than its record, and up to six times so when JSON must escape every byte.
  // 8 MiB is the most that some managed services allow.
  DeadLetterTopic(kafka::Settings settings, std::string topic, const std::filesystem::path& spare)
      : topic_(std::move(settings), {std::move(topic),
                                     /*partitions=*/1,
                                     {{"retention.ms", "-1"},
                                      {"retention.bytes", "-1"},
                                      {"cleanup.policy", "delete"},
                                      {"max.message.bytes", "8388608"}}}),
        spare_(std::filesystem::absolute(spare)) {}

  void Check() override {
    try {
      topic_.Check();
    } catch (const NeedsOperator& refusal) {
      UseSpare(refusal, [&] { spare_.Check(); });
    } catch (const Unavailable& error) {
      log::Debug("{}", error.what());  // calls need not wait for an answer about dead letters
    }
  }

  // A large letter goes alone, so that a refusal for its size hits no other.
  void Keep(std::span<const std::string> letters) override {
    const auto large = [](const std::string& letter) { return letter.size() > (size_t{64} << 10); };
    while (!letters.empty()) {
      const auto small =
          static_cast<size_t>(std::ranges::find_if(letters, large) - letters.begin());
      const auto together = letters.first(std::max<size_t>(small, 1));
      KeepTogether(together);
      letters = letters.subspan(together.size());
    }
  }

 private:
  void KeepTogether(std::span<const std::string> letters) {
    const size_t largest = std::ranges::max_element(letters, {}, &std::string::size)->size();
    if (ask_again_.Due()) refused_size_ = SIZE_MAX;
    if (largest >= refused_size_) return spare_.Keep(letters);
    try {
      topic_.Write(std::vector<kafka::Content>(letters.begin(), letters.end()));
    } catch (const NeedsOperator& refusal) {
      UseSpare(refusal, [&] { spare_.Keep(letters); });
      refused_size_ = largest;
    } catch (const Unavailable& error) {
      throw Unavailable("dead letters cannot be kept: {}", error.what());
    }
  }

  void UseSpare(const NeedsOperator& refusal, const auto& use) {
    try {
      use();
    } catch (const Unavailable& error) {
      throw NeedsOperator("{}; and {}", refusal.what(), error.what());
    }
    log::Warning("{}; the dead letters that Kafka refuses go to {}", refusal.what(),
                 spare_.path().string());
  }

  kafka::TopicWriter topic_;
  DeadLetterFile spare_;
  // A refusal costs a new producer, so letters of this size or more are not offered for a while.
  size_t refused_size_ = SIZE_MAX;
  Interval ask_again_{Millis(60'000)};
};

}  // namespace

std::unique_ptr<DeadLetterSink> MakeDeadLetterFile(std::filesystem::path path) {
  return std::make_unique<DeadLetterFile>(std::move(path));
}

std::unique_ptr<DeadLetterSink> MakeDeadLetterTopic(kafka::Settings settings, std::string topic,
                                                    const std::filesystem::path& spare_file) {
  return std::make_unique<DeadLetterTopic>(std::move(settings), std::move(topic), spare_file);
}

}  // namespace calllog
