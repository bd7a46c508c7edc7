#include "base/log.h"
#include "cli/flags/command_line.h"
#include "cli/inputs.h"
#include "cli/output/output.h"
#include "syntax/printer.h"

namespace sublet::cli {
namespace {

std::string as_yaml(const Translation& translation) {
  std::string text;
  for (const std::string& note : translation.notes) text += to_yaml_comment(note);
  for (const auto& [origin, document] : translation.policies) {
    if (!text.empty()) text += "---\n";
    text += to_yaml_comment(fmt::format("From {}", origin)) + to_manifest(document);
  }
  return text;
}

std::string as_json(const Translation& translation) {
  const Tree items = list_of(translation.policies, &TranslatedPolicy::document);
  const Tree notes = list_of(translation.notes);
  return to_json(Tree::map({{"apiVersion", "v1"}, {"kind", "List"}, {"notes", notes}, {"items", items}}));
}

Result<> convert_command(const std::vector<std::string>& files, Format format) {
  ASSIGN_OR_RETURN(const auto inputs, read_inputs(files));
  ASSIGN_OR_RETURN(const auto conversion, offline::read_conversion(inputs));
  const Translation& translation = conversion.translation;
  for (const std::string& note : conversion.notes) log::warning("{}", note);
  for (const std::string& note : translation.notes) log::warning("{}", note);
  if (translation.policies.empty()) {
    return fail("the input has no ConfigMap {}, NodeSLO, ClusterColocationProfile or AdminQoSConfiguration",
                kSloConfigMap);
  }
  return print_text(format == Format::json ? as_json(translation) : as_yaml(translation));
}

constexpr std::string_view kConvertDescription = R"(
This reads the ConfigMap `slo-controller-config`, NodeSLOs, ClusterColocationProfiles,
AdminQoSConfigurations or EvictionConfigurations, and prints QoSPolicies that do the same. It changes
nothing. It names each setting that has no effect in sublet, so read those notes before you apply
the result.

The notes go to stderr and into comments, or under `notes` in JSON. A value of the wrong type or out
of range is an error. A valid value beyond sublet's range, such as a grace period over 24h, is
clamped, with a note.

Translated policies have priorities from -3000 to -1000, so your own policies overrule them field by
field. A policy of yours with the same name replaces the translated one. Command-line flags and
feature gates of the other product are not read. If the input has objects of both products,
Katalyst's have no effect.

Include your Node objects in the input if they have the annotation
`node.koordinator.sh/colocation-strategy` or a `*-reclaim-ratio` label.
)";

}  // namespace

void add_convert_command(CommandLine& line) {
  auto& files = line.keep<std::vector<std::string>>();
  CLI::App& command =
      line.add({"convert", "Print Koordinator's or Katalyst's configuration as QoSPolicies",
                "kubectl get adminqosconfigurations -A -o yaml | sublet convert -f -", kConvertDescription},
               [&] { return convert_command(files, line.format()); });
  describe_files(line.with_output(command, {"yaml", "json"}), files);
}

}  // namespace sublet::cli
