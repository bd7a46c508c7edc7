#pragma once

#include "strategies/eviction/plugins.h"
#include "strategies/strategy.h"

namespace sublet::strategies {

// A plugin is a struct that derives from PluginRules, and whose further members are its own settings. It has:
//   Findings find(const EvictionContext&) const       which of its thresholds are met
//   static void describe(const Schema<ITSELF>& spec)  with an operator==, if it has members
// Its file ends with `template PluginHooks plugin_hooks_of<ITSELF>();`, and plugins.cpp has its row.
template <class Definition>
PluginHooks plugin_hooks_of() {
  return {[](const EvictionContext& context) { return context.policy.settings.of<Definition>().find(context); },
          [](const Policy& policy) -> const PluginRules& { return policy.settings.of<Definition>(); },
          describe_settings<Definition>};
}

inline constexpr double kLargestPercent = static_cast<double>(kLargestRatio.count) / 100;

// The first gives a section only dryRun and tolerance, and the second all that any plugin has.
void describe_trigger(const Schema<PluginRules>& plugin);
void describe_rules(const Schema<PluginRules>& plugin, std::string_view about_enabled);

template <class Definition>
Schema<PluginRules> rules_in(const Schema<Definition>& section) {
  return section.part([](Definition& all) -> PluginRules& { return all; });
}

// Gives the plugin's section of `spec.eviction`, with the fields that any plugin has.
template <class Definition>
Schema<Definition> plugin_section(const Schema<Definition>& spec, std::string_view name, std::string_view description,
                                  std::string_view about_enabled = "Whether the plugin runs.") {
  Schema<Definition> section = spec.section("eviction").section(name, description);
  describe_rules(rules_in(section), about_enabled);
  return section;
}

// A trigger and its `until` are given as one, so that no overlay can cross them. `until` lies below the trigger, or
// above it where a low figure is the bad one.
struct Span {
  const char* trigger_key;
  const char* about_trigger;
  const char* about_until;
  BasisPoints usual_width;
  double most = 100;
  bool rises = false;
};

template <class Rules>
void describe_span(const Schema<Rules>& schema, auto trigger, const Span& span) {
  const auto level = percent(0, span.most);
  schema.field(span.trigger_key, trigger, level, span.about_trigger);
  schema.field("until", &Rules::until, level, span.about_until);
  schema.check([span, level](const Field& field, Rules& rules) {
    if (field["until"]) std::ignore = field[span.trigger_key].required(fmt::format("{}: 80%", span.trigger_key));
    const auto given = level.parse(field[span.trigger_key]);
    if (!given) return;
    rules.until = level.parse(field["until"]).value_or(at_least_zero(*given - span.usual_width));
    if (span.rises ? *given > rules.until : rules.until > *given) {
      field["until"].fault(fmt::format("{} is {} {} ({}), so it is met from the start; change one of them", rules.until,
                                       span.rises ? "below" : "over", quote(span.trigger_key), *given));
    }
  });
  const std::string own = fmt::format("self.{}", span.trigger_key);
  const char* side = span.rises ? ">=" : "<=";
  schema.rule({fmt::format("!has(self.until) || (has({}) && ( !{} || !{} || {} {} {}))", own, cel_is_percent(own),
                           cel_is_percent("self.until"), cel_percent_of("self.until"), side, cel_percent_of(own)),
               fmt::format("give {0} too, and keep until {1} {0}", span.trigger_key, side), "until"});
}

// For a plugin that goes by the share of something that is in use.
struct UsageRules : PluginRules {
  BasisPoints at = 70_pct;
  BasisPoints until = 68_pct;
  bool whole_percents = false;

  bool operator==(const UsageRules&) const = default;
};

template <class Definition>
void describe_use_span(const Schema<Definition>& plugin, const char* about) {
  describe_span(
      plugin, &UsageRules::at,
      {"at", about,
       "Stop evicting at this use. By default it is two points below `at`, which you must give in the same policy.",
       2_pct});
}

}  // namespace sublet::strategies
