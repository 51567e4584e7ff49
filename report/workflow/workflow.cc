#include "report/workflow/workflow.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "report/workflow/workflow_checks.h"

namespace calllog {
namespace {

constexpr const char* kBuiltInName = "report.toml";

class WorkflowReader {
 public:
  WorkflowReader(const std::filesystem::path& path, EngineKind engine)
      : engine_(engine == EngineKind::kSpark ? "spark" : "sqlite"),
        built_in_(path.empty()),
        path_(built_in_ ? kBuiltInName : path) {}

  Workflow Read() const {
    toml::table root;
    try {
      root = toml::parse(Content(path_));
    } catch (const toml::parse_error& error) {
      throw UsageError("{}:{}: {}", path_.string(), error.source().begin.line, error.description());
    }
    CheckKeys(root, {"publish", "settings", "step"});
    Step common;
    ReadSettings(root.get("settings"), "", common);
    Workflow workflow{.publish = Texts(root.get("publish"))};
    const toml::array* steps = root["step"].as_array();
    if (steps == nullptr || !steps->is_array_of_tables()) {
      throw UsageError("{} has no [[step]]", path_.string());
    }
    for (const toml::node& step : *steps) workflow.steps.push_back(ReadStep(TableOf(step), common));
    return workflow;
  }

 private:
  std::string Content(const std::filesystem::path& path) const {
    if (built_in_) return std::string(BuiltInWorkflowFiles().at(path.native()));
    std::string content = ReadFile(path);
    if (content.contains('\0') || !IsUtf8(content)) {
      throw UsageError("{} is not UTF-8 text; save it as that", path.string());
    }
    return content.starts_with(kByteOrderMark) ? content.substr(kByteOrderMark.size()) : content;
  }

  std::string Place(const toml::node& node) const {
    return fmt::format("{}:{}", path_.string(), node.source().begin.line);
  }

  void CheckKeys(const toml::table& table, const std::vector<std::string>& known) const {
    for (const auto& [key, node] : table) {
      if (std::ranges::contains(known, key.str())) continue;
      throw UsageError("{}: there is no key {}{}", Place(node), key.str(), Suggestion(key, known));
    }
  }

  const toml::table& TableOf(const toml::node& node) const {
    if (!node.is_table()) throw UsageError("{}: a table is expected, as in {{a = 1}}", Place(node));
    return *node.as_table();
  }

  std::string Text(const toml::node* node) const {
    if (node == nullptr) return "";
    if (!node->is_string()) throw UsageError("{}: text in quotes is expected", Place(*node));
    return node->as_string()->get();
  }

  std::vector<std::string> Texts(const toml::node* node) const {
    if (node == nullptr) return {};
    if (!node->is_array()) return {Text(node)};
    std::vector<std::string> texts;
    for (const toml::node& element : *node->as_array()) texts.push_back(Text(&element));
    return texts;
  }

  sqlite::Value ValueOf(const toml::node& node) const {
    if (const auto* whole = node.as_integer()) return whole->get();
    if (const auto* real = node.as_floating_point()) return real->get();
    if (const auto* truth = node.as_boolean()) return int64_t{truth->get() ? 1 : 0};
    return Text(&node);
  }

  void ReadSettings(const toml::node* settings, const std::string& prefix, Step& step) const {
    if (settings == nullptr) return;
    for (const auto& [key, node] : TableOf(*settings)) {
      const std::string name = prefix + std::string(key.str());
      if (node.is_table()) {
        ReadSettings(&node, name + '.', step);
      } else if (std::string_view pragma = name; Consume(pragma, "sqlite.")) {
        CheckPragma(Place(node), pragma, step.pragmas[std::string(pragma)] = ValueOf(node));
      } else if (name.starts_with("spark.")) {
        step.spark_settings[name] = node.is_boolean() ? fmt::to_string(node.value_or(false))
                                                      : sqlite::ToString(ValueOf(node));
      } else {
        step.parameters[name] = ValueOf(node);
      }
    }
  }

  // A file for both engines, or one for each.
  std::string SqlFile(const toml::node& sql) const {
    if (!sql.is_table()) return Text(&sql);
    CheckKeys(*sql.as_table(), {"sqlite", "spark"});
    if (const toml::node* file = sql.as_table()->get(engine_)) return Text(file);
    throw UsageError("{}: the step names no file for {}", Place(sql), engine_);
  }

  Step ReadStep(const toml::table& table, Step step) const {
    CheckKeys(table, {"name", "after", "sql", "csv", "keep", "capture", "settings", "on_error"});
    step.place = Place(table);
    step.name = Text(table.get("name"));
    step.after = Texts(table.get("after"));
    step.keep = Texts(table.get("keep"));
    step.on_error = Text(table.get("on_error"));
    if (const toml::node* capture = table.get("capture")) {
      if (!capture->is_boolean()) {
        throw UsageError("{}: true or false is expected", Place(*capture));
      }
      step.capture = capture->as_boolean()->get();
    }
    ReadSettings(table.get("settings"), "", step);
    if (const toml::node* csv = table.get("csv")) {
      for (const auto& [name, file] : TableOf(*csv)) {
        step.csv_tables[std::string(name.str())] = path_.parent_path() / Text(&file);
      }
    }
    if (const toml::node* sql = table.get("sql")) {
      step.sql_file = path_.parent_path() / SqlFile(*sql);
      step.sql = Content(step.sql_file);
    }
    return step;
  }

  const std::string engine_;
  const bool built_in_;
  const std::filesystem::path path_;
};

}  // namespace

Workflow Workflow::Read(const std::filesystem::path& path, EngineKind engine) {
  Workflow workflow = WorkflowReader(path, engine).Read();
  for (Step& step : workflow.steps) {
    step.handles_errors = std::ranges::contains(workflow.steps, step.name, &Step::on_error);
  }
  workflow.last = CheckSteps(workflow);
  return workflow;
}

const Step* Workflow::Find(const std::string& name) const {
  const auto step = std::ranges::find(steps, name, &Step::name);
  return step == steps.end() ? nullptr : &*step;
}

void CopyBuiltInWorkflow(const std::filesystem::path& folder) {
  MakeFolders(folder);
  for (const auto& [name, content] : BuiltInWorkflowFiles()) {
    File(folder / name, O_WRONLY | O_CREAT | O_EXCL).Write(content);
  }
}

}  // namespace calllog
