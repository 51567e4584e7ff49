#include "cli/shared_options.h"

#include <cstdlib>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "record/numbering.h"
#include "record/time_text.h"

namespace calllog::cli {
namespace {

using Kind = Option::Kind;

// An empty secret is nearly always a file or a variable that was not filled.
std::string NotEmpty(std::string secret) {
  if (Trim(secret).empty())
    throw UsageError("the secret is empty; give one, or remove the setting");
  return secret;
}

// ${file:PATH} and ${env:NAME} keep a secret out of the command line and the config file.
std::string Resolved(std::string_view value) {
  if (!value.ends_with('}')) return std::string(value);
  std::string_view reference = value.substr(0, value.size() - 1);
  if (Consume(reference, "${file:")) {
    std::string secret = ReadFile(reference);
    return NotEmpty(secret.erase(secret.find_last_not_of("\r\n") + 1));
  }
  if (!Consume(reference, "${env:")) return std::string(value);
  const char* secret = std::getenv(std::string(reference).c_str());
  if (secret == nullptr) throw UsageError("the environment has no variable {}", reference);
  return NotEmpty(secret);
}

void DeclareKerberos(Options& options, KerberosSettings& kerberos) {
  options.Group("Kerberos to HBase");
  options.Flag("kerberos", "Log in with the ticket cache", kerberos.wanted);
  options.Text("kerberos-keytab", "FILE", "Log in with this keytab instead", kerberos.keytab);
  options.Text("kerberos-principal", "NAME", "Who logs in [the keytab's first, or the cache's]",
               kerberos.principal);
  options.Text("kerberos-service", "NAME", "The server's service or principal [hbase, or HTTP]",
               kerberos.service);
  std::vector<std::pair<std::string, Protection>> levels;
  for (const auto level :
       {Protection::kAuthentication, Protection::kIntegrity, Protection::kPrivacy}) {
    levels.emplace_back(Name(level), level);
  }
  options.Choice("kerberos-protection", "The weakest protection to accept [authentication]",
                 kerberos.least_protection, levels);
}

}  // namespace

void DeclareSecret(Options& options, std::string name, const std::string& help,
                   std::string& target) {
  Option& option = options.Custom(
      Kind::kValue, std::move(name), "SECRET", help + "; also ${file:PATH} or ${env:NAME}",
      [&target](const std::string& secret) { target = NotEmpty(Resolved(secret)); });
  option.secret = true;
}

void DeclareTable(Options& options, TableSettings& table) {
  options.Group("Table");
  options.Text("store", "DIR|URL",
               "A folder, hbase[+http[s]]://GATEWAY:PORT,... or hbase+rpc[s]://MASTER:PORT,...",
               table.store.location);
  options.Custom(Kind::kValue, "table", "NAME", "The table [ns_ct:calllog]",
                 [&](const std::string& name) { table.name = TableName(name); });
  options.Integer("regions", "The number of salt buckets of a new or inherited table [6]",
                  table.layout.buckets, 1, kMaxBuckets);
  options.Custom(Kind::kValue, "timezone", "ZONE",
                 "The zone of the times in keys, by its IANA name",
                 [&](const std::string& name) { table.layout.zone = Zone(name); });
  options.Choice<CellSet>("cells", "Store six cells in each row, or only one [classic]",
                          table.layout.cells,
                          {{"classic", CellSet::kClassic}, {"lean", CellSet::kLean}});
  options.Custom(
      Kind::kValue, "country", "CODE",
      "Store numbers in E.164, and read them by the rules of this country, such as DE [none]",
      [&](const std::string& code) {
        table.layout.country = code == kNoCountry ? "" : Numbering(code).country();
      });
  options.Choice<bool>("time-view", "A third row for each call, to find periods quickly [on]",
                       table.layout.time_view, {{"on", true}, {"off", false}});
  options.Flag("allow-coprocessor", "Write even to a table that has a coprocessor",
               table.allow_coprocessor);
  options.Duration("timeout", "How long a server may keep failing before the command gives up",
                   table.store.timeout, Millis(1));
  options.Duration("call-timeout", "How long to wait for one answer before asking again",
                   table.store.call_timeout, Millis(1));
  options.Flag("fsync", "Have HBase force its log to the disk for each write", table.store.fsync);
  DeclareSecret(options, "gateway-password", "The password of the user in the URL",
                table.store.password);
  options.Text("gateway-ca-file", "FILE", "Certificates to trust for TLS, in place of the system's",
               table.store.tls.ca_file);
  options.Text("tls-cert-file", "FILE", "The client's certificate, for hbase+rpcs://",
               table.store.tls.cert_file);
  options.Text("tls-key-file", "FILE", "The private key, if --tls-cert-file does not hold it",
               table.store.tls.key_file);
  DeclareKerberos(options, table.store.kerberos);
  options.Group("Table");
}

void DeclareKafka(Options& options, kafka::Settings& kafka, std::string& topic) {
  options.Group("Kafka");
  options.Text("brokers", "LIST", "The brokers, as HOST:PORT[,HOST:PORT...]", kafka.brokers);
  options.Text("topic", "NAME", "The topic of calls", topic);
  options.Custom(Kind::kRepeated, "kafka", "KEY=VALUE",
                 "A librdkafka property; the value may be ${file:PATH} or ${env:NAME}",
                 [&](const std::string& property) {
                   const size_t equals = property.find('=');
                   if (equals == std::string::npos) throw UsageError("a property is KEY=VALUE");
                   kafka.properties[property.substr(0, equals)] =
                       Resolved(property.substr(equals + 1));
                 });
}

void DeclareWriting(Options& options, BatchSettings& batch, size_t& rate,
                    Millis& shutdown_timeout) {
  options.Group("Writing");
  options.Integer("batch-size", "The number of records in a batch [30]", batch.batch_size, 1,
                  1'000'000);
  options.Duration("linger", "How long a batch waits to fill", batch.linger);
  options.Integer("flushes-per-call",
                  "The most batches that a writer takes at once [all that wait]",
                  batch.batches_per_write, 0, 1'000'000);
  options.Integer("writers", fmt::format("How many threads write [{}]", batch.writers),
                  batch.writers, 1, 64);
  options.Integer("rate", "Write at most this many records a second [no limit]", rate, 0,
                  1'000'000'000);
  options.Duration("shutdown-timeout", "How long it may take to finish after SIGTERM or SIGINT",
                   shutdown_timeout);
}

void NoteErased(uint64_t records) {
  if (records == 0) return;
  log::Warning("{} left out as erased; calllog purge --list shows the rules",
               Counted(records, "record"));
}

void TableOption::DeclareForScan(Options& options) {
  settings.store.timeout = kLongJobTimeout;
  Declare(options);
  options.Integer("threads", "How many ranges of keys are scanned at once [6]",
                  settings.scan_threads, 1, 1000);
}

CallTable& TableOption::Open(CallTable::Purpose purpose) {
  return table_.emplace(settings, purpose, retrier_.emplace(settings.store.timeout));
}

void ContactsOption::Declare(Options& options, const std::string& help) {
  options.Text("contacts", "FILE", help + ": number TAB name, or CSV", path_).PerCommand();
  options.Text("encoding", "NAME", "The encoding of such files, for iconv [UTF-8]", encoding)
      .PerCommand();
}

Contacts ContactsOption::Read(const Stop& stop, const std::string& country) const {
  return path_.empty() ? Contacts() : ReadContacts(path_, encoding, stop, country);
}

void PeriodOption::Declare(Options& options) {
  options.Text("from", "TIME", "From the start of this year, month, day or time", from_)
      .CommandLineOnly();
  options.Text("to", "TIME", "To the end of this year, month, day or time", to_).CommandLineOnly();
}

Period PeriodOption::period() const { return ParsePeriod(from_, to_); }

}  // namespace calllog::cli
