// Options that several commands take.
#pragma once

#include <string>

#include "call_table/call_table.h"
#include "cli/options.h"
#include "consumer/batch_queue.h"
#include "kafka/settings.h"
#include "record/contacts.h"

namespace calllog::cli {

inline constexpr const char* kDefaultStore = "./calllog-data";

// Its value may also be ${file:PATH} or ${env:NAME}.
void DeclareSecret(Options& options, std::string name, const std::string& help,
                   std::string& target);
void DeclareTable(Options& options, TableSettings& table);
void DeclareKafka(Options& options, kafka::Settings& kafka, std::string& topic);
void DeclareWriting(Options& options, BatchSettings& batch, size_t& rate, Millis& shutdown_timeout);

// Tells the user of records that a writer has left out, if there were any.
void NoteErased(uint64_t records);

inline constexpr Millis kDefaultShutdownTimeout(60'000);

// HBase takes a few minutes to notice a dead region server and to open its regions elsewhere.
inline constexpr Millis kLongJobTimeout(600'000);

// A table for a command that ends: at the default store, and given up on after --timeout.
class TableOption {
 public:
  TableOption() { settings.store.location = kDefaultStore; }

  void Declare(Options& options) { DeclareTable(options, settings); }
  // The same, for a command that scans the table.
  void DeclareForScan(Options& options);
  CallTable& Open(CallTable::Purpose purpose);

  TableSettings settings;

 private:
  std::optional<Retrier> retrier_;
  std::optional<CallTable> table_;
};

class ContactsOption {
 public:
  void Declare(Options& options, const std::string& help);
  // Empty without the option.
  Contacts Read(const Stop& stop, const std::string& country = "") const;

  std::string encoding;

 private:
  std::string path_;
};

class PeriodOption {
 public:
  PeriodOption() = default;
  PeriodOption(std::string from, std::string to) : from_(std::move(from)), to_(std::move(to)) {}

  void Declare(Options& options);
  Period period() const;
  bool given() const { return !from_.empty() || !to_.empty(); }

 private:
  std::string from_;
  std::string to_;
};

}  // namespace calllog::cli
