#include <fcntl.h>

#include <algorithm>
#include <set>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/commands/deschedule_settings.h"
#include "cli/inputs.h"
#include "cli/output/deschedule_report.h"
#include "cli/output/output.h"
#include "cli/output/progress.h"
#include "descheduler/readers/cluster_reader.h"
#include "descheduler/readers/object_store.h"
#include "objects/object_stream.h"
#include "syntax/printer.h"

namespace sublet::cli {
namespace {

Result<descheduler::cluster::Snapshot> read_cluster(const std::vector<std::string>& paths) {
  descheduler::ObjectStore objects;
  Faults faults;
  for (const std::string& path : paths) {
    const auto files = files_at(path);
    RETURN_IF_FAILED(files);
    for (const std::string& file : *files) {
      const Fd input(file == "-" ? ::dup(STDIN_FILENO) : ::open(file.c_str(), O_RDONLY | O_CLOEXEC));
      const std::string name = file == "-" ? "<stdin>" : file;
      if (!input) return fail_errno("{}", printable(name));
      RETURN_IF_FAILED(
          stream_objects(input.get(), name, descheduler::cluster_mask(), faults, [&](const Object& object) {
            const Tree& tree = object.field.tree();
            if (descheduler::ObjectStore::keeps(object.kind, tree["apiVersion"].text))
              objects.put(object.kind, tree, name, faults);
          }));
    }
  }
  RETURN_IF_FAILED(faults.result());
  descheduler::cluster::Snapshot snapshot = objects.snapshot(unix_milliseconds() / 1000);
  snapshot.steady = true;
  if (snapshot.nodes.empty())
    return fail("the input holds no Node; try: kubectl get nodes,namespaces,pods,pdb,pvc,priorityclasses -A -o json");
  return snapshot;
}

// A process that stays logs what is new, and prints a document for each cycle if one was asked for.
class RunningReport {
 public:
  RunningReport(bool dry_run, Format format) : dry_run_(dry_run), format_(format) {}

  Result<> operator()(const descheduler::CyclePlan& plan) {
    std::set<std::string> said;
    const auto say = [&](log::Level level, const std::string& key, const auto& line) {
      if (!said_.contains(key)) log::write(level, line());
      said.insert(key);
    };
    for (const std::string& note : plan.notes) say(log::Level::warning, note, [&] { return note; });
    const auto would_evict = [&](const descheduler::Choice& choice) {
      say(log::Level::info, choice.pod->uid, [&] {
        return fmt::format("would evict {} from {} by {}: {}", to_string(choice.pod->full_name()), choice.pod->node,
                           choice.strategy->name, choice.reason);
      });
    };
    if (dry_run_) std::ranges::for_each(plan.victims, would_evict);
    std::ranges::for_each(plan.dry_run_evictions, would_evict);
    said_ = std::move(said);
    log::info("cycle ended: {} {}, {} held back", plan.victims.size(), dry_run_ ? "would be evicted" : "evicted",
              plan.kept.size());
    if (format_ == Format::table) return {};
    const Tree document = cycle_document(plan, dry_run_, std::nullopt);
    return write_all(STDOUT_FILENO, format_ == Format::json ? to_json_line(document) : "---\n" + to_yaml(document));
  }

 private:
  bool dry_run_;
  Format format_;
  std::set<std::string> said_;
};

}  // namespace

Result<> deschedule_command(const DescheduleArguments& arguments, Format format) {
  const auto policy = policy_of(arguments);
  RETURN_IF_FAILED(policy);
  for (const std::string& note : policy->notes) log::warning("{}", note);
  auto options = options_of(arguments, *policy);
  RETURN_IF_FAILED(options);
  const auto print_cycle = [&, explained = options->explain](const descheduler::CyclePlan& plan) {
    for (const std::string& note : plan.notes) log::warning("{}", note);
    return print(cycle_document(plan, policy->running.dry_run, explained), format, cycle_for_people);
  };
  if (arguments.files.empty()) {
    options->report = print_cycle;
    if (policy->running.interval > 0s) options->report = RunningReport(policy->running.dry_run, format);
    return descheduler::run_descheduler(*policy, std::move(*options));
  }
  const auto snapshot = read_cluster(arguments.files);
  RETURN_IF_FAILED(snapshot);
  const auto plan = with_progress("planning", [&] {
    return descheduler::plan_cycle(
        {.snapshot = *snapshot, .policy = *policy, .memory = {}, .explain = options->explain});
  });
  RETURN_IF_FAILED(plan);
  return print_cycle(*plan);
}

}  // namespace sublet::cli
