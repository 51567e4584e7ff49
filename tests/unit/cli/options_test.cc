#include "cli/command_line.h"
#include "cli/shared_options.h"
#include "tests/support/fixtures.h"

namespace calllog::cli {
namespace {

using testing::ElementsAre;
using testing::Pair;

// Both commands take "out". Only "send" takes "state" from the shared settings.
struct Probe : Command {
  explicit Probe(std::string_view command) : name(command) {}

  About about() const override { return {name}; }
  ExitStatus Run() override { return ExitStatus::kDone; }

  void Declare(Options& options) override {
    options.Flag("yes", "", yes).CommandLineOnly();
    options.Text("out", "", "", out).PerCommand();
    Option& of_state = options.Text("state", "", "", state);
    if (name != "send") of_state.PerCommand();
    options.FlagsOnlyIf(yes, [&] { options.Text("columns", "", "", columns); });
    DeclareSecret(options, "token", "", token);
    DeclareKafka(options, kafka, topic);
  }

  std::string_view name;
  bool yes = false;
  std::string out, state, columns, token, topic;
  kafka::Settings kafka;
};

struct OptionsTest : testing::Test {
  ~OptionsTest() override {
    for (const std::string& name : variables) unsetenv(name.c_str());
  }

  void Export(const std::string& name, const char* value) {
    setenv(variables.emplace_back(name).c_str(), value, 1);
  }

  const Probe& Parse(std::vector<std::string> arguments, const std::string& config = "") {
    commands = {std::make_unique<Probe>("send"), std::make_unique<Probe>("load")};
    arguments.push_back("--config=" + scratch.Write("calllog.toml", config));
    return dynamic_cast<Probe&>(*ParseCommandLine(commands, arguments, ""));
  }

  void ExpectRefusal(const std::vector<std::string>& arguments, const std::string& config,
                     const std::string& message) {
    EXPECT_THAT([&] { Parse(arguments, config); }, Fails<UsageError>(message)) << config;
  }

  Scratch scratch;
  std::vector<std::string> variables;
  std::array<std::unique_ptr<Command>, 2> commands;
};

TEST_F(OptionsTest, EachSourceBeatsTheOneBefore) {
  const std::string config = "topic = 'top'\n[send]\ntopic = 'section'";
  EXPECT_EQ(Parse({"load"}, config).topic, "top");
  EXPECT_EQ(Parse({"send"}, config).topic, "section");
  Export("CALLLOG_TOPIC", "shared");
  EXPECT_EQ(Parse({"send"}, config).topic, "shared");
  Export("CALLLOG_SEND_TOPIC", "own");
  EXPECT_EQ(Parse({"send"}, config).topic, "own");
  EXPECT_EQ(Parse({"load"}, config).topic, "shared");
  EXPECT_EQ(Parse({"send", "--topic=flag"}, config).topic, "flag");
}

TEST_F(OptionsTest, PropertiesGatherFromEverySource) {
  Export("CALLLOG_KAFKA", "b=env\nc=env");
  EXPECT_THAT(Parse({"send", "-Xc=flag"}, "[kafka]\na.x = 1\nd = 1\n[send.kafka]\nb = 2\nd = 2")
                  .kafka.properties,
              ElementsAre(Pair("a.x", "1"), Pair("b", "env"), Pair("c", "flag"), Pair("d", "2")));
}

TEST_F(OptionsTest, AConfirmationComesFromTheCommandLineAlone) {
  ExpectRefusal({"send"}, "yes = true", "give --yes instead");
  ExpectRefusal({"send"}, "[send]\nyes = true", "calllog.toml:2: yes: ");
  Export("CALLLOG_YES", "1");
  ExpectRefusal({"send"}, "", "CALLLOG_YES: ");
  EXPECT_TRUE(Parse({"send", "--yes"}).yes);
}

TEST_F(OptionsTest, ANameWithTwoMeaningsNeedsItsCommandsSection) {
  ExpectRefusal({"send"}, "out = 'r.db'", "under [send]");
  EXPECT_EQ(Parse({"load"}, "[send]\nout = 'r.db'").out, "");
  EXPECT_EQ(Parse({"send"}, "[send]\nout = 'r.db'").out, "r.db");
  EXPECT_EQ(Parse({"send"}, "state = 's'").state, "s");
  EXPECT_EQ(Parse({"load"}, "state = 's'").state, "");
}

TEST_F(OptionsTest, AFlagCanShutOutTheOtherSources) {
  Export("CALLLOG_COLUMNS", "env");
  EXPECT_EQ(Parse({"send"}).columns, "env");
  EXPECT_EQ(Parse({"send", "--yes"}, "columns = 'file'").columns, "");
  EXPECT_EQ(Parse({"send", "--yes", "--columns=flag"}).columns, "flag");
}

TEST_F(OptionsTest, AnEmptySecretIsRefused) {
  const std::string empty = "${file:" + scratch.Write("empty", "\n") + "}";
  ExpectRefusal({"send", "--token", ""}, "", "the secret is empty");
  ExpectRefusal({"send", "--token", empty}, "", "the secret is empty");
  ExpectRefusal({"send", "-Xsasl.password=" + empty}, "", "the secret is empty");
  ExpectRefusal({"send"}, "token = ' '", "the secret is empty");
  Export("CALLLOG_TOKEN", "");
  ExpectRefusal({"send"}, "", "CALLLOG_TOKEN: the secret is empty");
}

TEST_F(OptionsTest, AMistakeInTheFileIsNamed) {
  ExpectRefusal({"send"}, "[sned]", "did you mean send?");
  ExpectRefusal({"send"}, "[load]\ntpoic = 'a'", "for load; did you mean topic?");
  ExpectRefusal({"send"}, "topic = 'a'\rout = 'b'\r", "end in CR");
  ExpectRefusal({"send"}, "topic =\u00A0'a'\r\n", "no-break space");
  ExpectRefusal({"send"}, "topic = \u201Ca\u201D", "curly quotes");
  ExpectRefusal({"send"}, "topic = a\r\n", "text needs quotes");
  EXPECT_THAT([] { Zone("utc"); }, Fails<UsageError>("did you mean UTC?"));
}

}  // namespace
}  // namespace calllog::cli
