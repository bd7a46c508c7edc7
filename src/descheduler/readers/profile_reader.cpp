#include "descheduler/readers/profile_reader.h"

#include <algorithm>
#include <map>
#include <set>

#include "descheduler/plan/strategies/table.h"
#include "objects/selector_reader.h"

namespace sublet::descheduler {
namespace {

constexpr std::string_view kDefaultEvictor = "DefaultEvictor";
constexpr std::string_view kMigration = "MigrationController";
constexpr std::string_view kUnsupportedPlugins[] = {"CustomPriority", "FragmentationAware", "ScaleDownBinPack"};

// Null for a plugin that is no strategy.
const StrategyKind* strategy_named(std::string_view name) {
  const auto* kind = std::ranges::find(kStrategyKinds, name, &StrategyKind::name);
  return kind != std::end(kStrategyKinds) ? kind : nullptr;
}

enum class Dialect : std::uint8_t { kubernetes, koordinator };

class ProfileReader {
 public:
  ProfileReader(const Field& field, Dialect dialect, Policy& policy)
      : field_(field), dialect_(dialect), remarks_{policy.notes} {
    for (const StrategyKind& kind : kStrategyKinds) known_.push_back(kind.name);
    known_.push_back(kDefaultEvictor);
    if (dialect == Dialect::koordinator) {
      known_.push_back(kMigration);
      std::ranges::copy(kUnsupportedPlugins, std::back_inserter(known_));
    }
    for (const Field& entry : field["pluginConfig"].items()) {
      entry.allow_only({"name", "args"});
      const auto chosen = entry["name"].required("name: DefaultEvictor").one_of(known_);
      if (chosen && !configured_.try_emplace(known_[*chosen], entry).second)
        entry["name"].fault("configured twice; remove one");
    }
    policy.profiles.push_back({.name = text_of(field["name"])});
    for (const std::string_view point : {kDeschedule, kBalance})
      read_strategies(point, policy.profiles.back().strategies, policy.needs);
  }

  // The plugins that run at a point: its defaults, then those enabled.
  std::vector<std::pair<std::string_view, Field>> enabled_at(std::string_view key,
                                                             std::vector<std::string_view> defaults = {}) {
    const Field point = field_["plugins"][key];
    point.allow_only({"enabled", "disabled"});
    for (const Field& item : point["disabled"].items()) {
      const std::string name = name_in(item).text().value_or("");
      if (dialect_ == Dialect::kubernetes) {
        remarks_.add(item, "disabled lists have no effect; leave the plugin out of enabled");
      } else {
        std::erase_if(defaults, [&](std::string_view each) { return name == "*" || name == each; });
      }
    }
    std::vector<std::pair<std::string_view, Field>> plugins;
    plugins.reserve(defaults.size());
    for (const std::string_view name : defaults) plugins.emplace_back(name, point);
    for (const Field& item : point["enabled"].items()) {
      const Field name = name_in(item);
      if (const auto chosen = name.required("PodLifeTime").one_of(known_)) plugins.emplace_back(known_[*chosen], name);
    }
    for (const auto& [name, place] : plugins) used_.insert(name);
    return plugins;
  }

  std::set<std::string_view> evictors_at(std::string_view point, std::vector<std::string_view> defaults) {
    std::set<std::string_view> names;
    for (const auto& [name, place] : enabled_at(point, std::move(defaults))) {
      if (name != kDefaultEvictor && name != kMigration) place.fault(fmt::format("{} is not a {} plugin", name, point));
      names.insert(name);
    }
    return names;
  }

  [[nodiscard]] Field arguments_of(std::string_view name) const {
    const auto entry = configured_.find(name);
    return entry != configured_.end() ? entry->second["args"] : field_[fmt::format("pluginConfig.{}.args", name)];
  }

  void remark_on_unused() {
    for (const auto& [name, entry] : configured_) {
      if (used_.contains(name)) continue;
      remarks_.add(entry["name"], fmt::format("{} is configured, and enabled nowhere", name));
      Strategy checked;
      Needs ignored;
      if (const StrategyKind* kind = strategy_named(name)) kind->read({entry["args"], checked, ignored, remarks_});
    }
  }

 private:
  void read_strategies(std::string_view point, std::vector<Strategy>& strategies, Needs& needs) {
    for (const auto& [name, place] : enabled_at(point)) {
      const StrategyKind* kind = strategy_named(name);
      if (lists(kUnsupportedPlugins, name)) {
        place.fault(fmt::format("sublet has no {}; remove it", name));
      } else if (kind == nullptr) {
        place.fault(fmt::format("{} is not a {} plugin", name, point));
      } else if (kind->point != point) {
        place.fault(fmt::format("{} is not a {} plugin; enable it under {}", name, point, kind->point));
      } else if (!configured_.contains(name) && dialect_ == Dialect::kubernetes) {
        place.fault(fmt::format(R"({0} is not in pluginConfig; add "- name: {0}" there)", name));
      } else if (std::ranges::count(strategies, name, &Strategy::name) > 0) {
        remarks_.add(place, "enabled twice, and runs once");
      } else {
        kind->read({arguments_of(name), strategies.emplace_back(std::string(name), point), needs, remarks_});
      }
    }
  }

  [[nodiscard]] Field name_in(const Field& item) const {
    if (dialect_ == Dialect::kubernetes) return item;
    item.allow_only({"name"});
    return item["name"];
  }

  const Field& field_;
  Dialect dialect_;
  Remarks remarks_;
  std::vector<std::string_view> known_;
  std::map<std::string_view, Field> configured_;
  std::set<std::string_view> used_;
};

}  // namespace

void read_kubernetes_profile(const Field& field, Policy& policy) {
  field.allow_only({"name", "pluginConfig", "plugins"});
  const Field points = field["plugins"];
  points.allow_only(
      {"deschedule", "balance", "filter", "preevictionfilter", "preEvictionFilter", "evict", "presort", "sort"});
  ProfileReader reader(field, Dialect::kubernetes, policy);
  for (const std::string_view point : {"filter", "preevictionfilter", "preEvictionFilter", "evict"}) {
    reader.evictors_at(point, {kDefaultEvictor});
  }
  for (const std::string_view point : {"presort", "sort"}) {
    for (const auto& [name, place] : reader.enabled_at(point))
      Remarks{policy.notes}.add(place, "nothing runs at this point");
  }
  policy.profiles.back().protections = read_default_evictor(reader.arguments_of(kDefaultEvictor));
  reader.remark_on_unused();
}

void read_koordinator_profile(const Field& field, Policy& policy) {
  field.allow_only({"name", "nodeSelector", "pluginConfig", "plugins"});
  field["plugins"].allow_only({"deschedule", "balance", "evict", "filter"});
  ProfileReader reader(field, Dialect::koordinator, policy);
  Profile& profile = policy.profiles.back();
  profile.nodes = read_selector(field["nodeSelector"]);

  const std::set<std::string_view> evictors = reader.evictors_at("evict", {kMigration});
  if (evictors.size() != 1)
    field["plugins"]["evict"].fault(R"(exactly one plugin must evict; disable "*" and enable one)");
  std::set<std::string_view> filters = reader.evictors_at("filter", {kMigration});
  if (filters.empty()) filters = evictors;
  const Protections none{.local_storage = false, .system_critical = false, .bare_pods = Protections::BarePods::none};
  // Its arguments are never left without effect, so a DefaultEvictor that evicts also filters.
  const bool by_default_evictor = filters.contains(kDefaultEvictor) || evictors.contains(kDefaultEvictor);
  profile.protections = by_default_evictor ? read_default_evictor(reader.arguments_of(kDefaultEvictor)) : none;
  const Field migration = reader.arguments_of(kMigration);
  if (filters.contains(kMigration)) read_migration_filter(migration, profile.protections);
  if (filters.contains(kMigration) || evictors.contains(kMigration))
    read_migration_limits(migration, profile, policy.running, {policy.notes});
  reader.remark_on_unused();
}

}  // namespace sublet::descheduler
