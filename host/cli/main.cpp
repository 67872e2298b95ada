#include <CLI/CLI.hpp>
#include <assay/error.hpp>

#include "base/child.hpp"
#include "base/log.hpp"
#include "base/signals.hpp"
#include "base/threads.hpp"
#include "cli/commands.hpp"
#include "config/keys.hpp"
#include "loader/catalog.hpp"

namespace assay::host {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1);
    app_.set_version_flag("--version", "assay " ASSAY_VERSION);
    add_common_flags(app_);
    add_experiment_commands();
    add_model_commands();
    add_plugin_commands();
  }

  int run(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0 || !app_.get_subcommands().empty()) return app_.exit(error) == 0 ? 0 : 2;
      std::cerr << (count > 1 ? "There is no such command.\n\n" : "") << app_.help();
      return 2;
    }
    std::erase_if(options_.data_flags, [](const auto& flag) { return flag.second.empty(); });
    options_.exporter_flags = app_.get_subcommands()[0]->remaining();
    set_verbosity(quiet_ ? Verbosity::quiet : (verbose_ ? Verbosity::verbose : Verbosity::normal));
    if (options_.threads > 0) limit_threads(options_.threads);
    return command_(options_, Catalog(find_libraries(plugin_folders_)));
  }

 private:
  using Command = int (*)(const Options&, const Catalog&);

  void add_common_flags(CLI::App& app) {
    app.add_option_function<std::vector<std::string>>(
           "--plugins",
           [this](const auto& folders) {
             plugin_folders_.insert(plugin_folders_.end(), folders.begin(), folders.end());
           },
           "A further folder of plugins")
        ->type_name("DIR")
        ->allow_extra_args(false);
    app.add_flag("-q,--quiet", quiet_, "Show errors only");
    app.add_flag("-v,--verbose", verbose_, "Show each trial, and what algorithms log");
  }

  CLI::App& add(const std::string& name, const std::string& help, Command command) {
    CLI::App& app = *app_.add_subcommand(name, help);
    app.callback([this, command] { command_ = command; });
    add_common_flags(app);
    return app;
  }

  void add_data_flags(CLI::App& app, const std::vector<std::string>& keys) {
    for (const std::string& key : keys)
      app.add_option("--" + key, options_.data_flags[key], key_named(data_keys(), key).help)
          ->allow_extra_args(false)
          ->type_name("");
  }

  void add_table(CLI::App& app) {
    app.add_option("DATA", options_.data, "A table, or - for standard input")->required();
    add_data_flags(app, {"target",    "task",    "use",    "ignore",    "types",    "missing",  "group", "weight",
                         "frequency", "time",    "where",  "reference", "monotone", "positive", "costs", "decimal",
                         "dates",     "percent", "header", "encoding",  "sheet",    "reader"});
    add_threads(app);
  }

  void add_threads(CLI::App& app) {
    app.add_option("--threads", options_.threads, "For the whole run; by default, all usable cores")
        ->check(CLI::Range(1, 4096));
  }

  void add_run_flags(CLI::App& app) {
    app.add_option("--out", options_.out, "The results folder; by default, results/NAME")->type_name("DIR");
    app.add_flag("--fresh", options_.fresh, "Ignore saved trials");
    app.add_flag("--in-process", options_.in_process, "Run the trials in this process, for a debugger");
  }

  void add_experiment(CLI::App& app) {
    app.add_option("EXPERIMENT", options_.experiment, "A YAML file")->required();
    app.add_option("--data", options_.data, "Use the experiment on another table")->type_name("FILE");
    add_data_flags(app, {"target", "task"});
    add_threads(app);
  }

  void add_experiment_commands() {
    CLI::App& run = add("run", "Run an experiment, print the comparison and write the results folder", run_command);
    add_experiment(run);
    add_run_flags(run);
    CLI::App& compare = add("compare", "The same with no YAML: a line-up that suits the table", compare_command);
    add_table(compare);
    add_run_flags(compare);
    compare.add_option("--lineup", options_.lineup, "Your own copy of share/assay/lineup.yaml")->type_name("FILE");
    compare.add_option("--metrics", options_.metrics, "Such as auc,size. The first ranks the pipelines")
        ->delimiter(',')
        ->allow_extra_args(false);
    add_table(add("describe", "Show how a table is read", describe_command));
    add_experiment(add("validate", "Check an experiment without fitting anything", validate_command));
    add("schema", "Print a JSON Schema of experiment files, for editors", schema_command);
  }

  void add_model(CLI::App& app, const std::string& name) {
    app.add_option_function<std::string>(
           name, [this](const std::string& file) { options_.models.push_back(file); }, "A saved model")
        ->required();
  }

  void add_out_file(CLI::App& app) {
    app.add_option("--out", options_.out, "A file to write in place of standard output")->type_name("FILE");
  }

  void add_model_commands() {
    CLI::App& predict = add("predict", "Apply a saved model to a table, and write CSV", predict_command);
    add_model(predict, "MODEL");
    add_table(predict);
    add_out_file(predict);
    predict.add_flag("--explain", options_.explain, "Add the reason for each prediction");
    predict.add_option("--keep", options_.keep, "Copy a column to the output")
        ->type_name("COLUMN")
        ->allow_extra_args(false);
    predict.add_flag("--raw", options_.raw, "Write text as it is, even where a spreadsheet would run it as a formula");

    CLI::App& exporting = add("export", "Write a saved model as text, rules, SQL or another format", export_command);
    add_model(exporting, "MODEL");
    add_out_file(exporting);
    exporting
        .add_option("--as", options_.format,
                    "An exporter; by default text, or the extension of --out. Its parameters are flags too: see `assay "
                    "plugins FORMAT`")
        ->type_name("FORMAT");
    exporting.allow_extras();

    CLI::App& diff = add("diff", "Show two models side by side, and the rows on which they disagree", diff_command);
    add_model(diff, "MODEL");
    add_model(diff, "OTHER");
    add_table(diff);
  }

  void add_plugin_commands() {
    CLI::App& plugins = add("plugins", "List the algorithms, or show one with its parameters", plugins_command);
    plugins.add_option("NAME", options_.name, "An algorithm");
    plugins.add_flag("--json", options_.json, "As JSON");
    plugins.add_flag("--markdown", options_.markdown, "As a reference in Markdown");

    CLI::App& fresh = add("new", "Write a working plugin with its project, a test and an experiment", new_command);
    fresh.add_option("NAME", options_.name, "Lower-case words joined by hyphens")->required();
    fresh.add_option("--kind", options_.kind,
                     "reader, transform, trainer (the default), pruner, resampler, metric or exporter");

    CLI::App& check = add("check", "Test a plugin against the rules of its kind", check_command);
    check.add_option("LIBRARY", options_.name, "The plugin's file")->required();
    check.add_option("--only", options_.only, "One algorithm, or one check as ALGORITHM/CHECK");
    check.add_option("--data", options_.data, "A file that a reader can read")->type_name("FILE");
    check.add_flag("--in-process", options_.in_process, "Run the checks in this process, for a debugger");
  }

  CLI::App app_{"Data mining whose results people can read.", "assay"};
  Options options_;
  Command command_ = nullptr;
  std::vector<std::string> plugin_folders_;
  bool quiet_ = false;
  bool verbose_ = false;
};

}  // namespace
}  // namespace assay::host

int main(int count, char** arguments) {
  assay::host::handle_signals();
  try {
    return assay::host::CommandLine().run(count, arguments);
  } catch (...) {
    assay::host::log_error(assay::host::current_error());
    return 2;
  }
}
