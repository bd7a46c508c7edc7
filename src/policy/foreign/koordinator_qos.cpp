#include <algorithm>

#include "policy/foreign/koordinator_strategies.h"
#include "policy/foreign/policy_writer.h"
#include "policy/settings/parts.h"
#include "strategies/io/block_io.h"

namespace sublet {
namespace {

constexpr std::string_view kVendorOnly = "a stock kernel has no such setting";

Tree share_at(const Settings& settings, std::string_view key, std::int64_t least, std::int64_t most,
              BasisPoints unit = 1_pct) {
  return written(settings.integer(key, least, most), unit);
}

Tree disk_rule(const Settings& block) {
  const Settings limits = block.part("ioCfg");
  const auto limit = [&](std::string_view key, std::int64_t most) {
    const std::int64_t number = limits.capped(key, 0, most).value_or(0);
    return number > 0 ? Tree(std::max<std::int64_t>(number, 2)) : Tree();
  };
  constexpr std::int64_t kMostBytes = std::int64_t{1} << 50;
  return without_nulls(
      Tree::map({{"device", block["name"].required("name: /dev/sda").parsed(strategies::parse_disk_name)},
                 {"weight", limits.integer("ioWeightPercent", 1, 100)},
                 {"readBytes", limit("readBPS", kMostBytes)},
                 {"writeBytes", limit("writeBPS", kMostBytes)},
                 {"readOperations", limit("readIOPS", strategies::kMostDiskOperations)},
                 {"writeOperations", limit("writeIOPS", strategies::kMostDiskOperations)}}));
}

Tree disk_rules(const Settings& blkio) {
  Tree rules = Tree::list();
  for (const Settings& block : blkio.items("blocks")) {
    const bool is_disk = block["type"].text().value_or("device") == "device" &&
                         strategies::parse_disk_name(text_of(block["name"])).has_value();
    if (!is_disk || rules.children.size() == strategies::kMostDiskRules) {
      block.decline({"name", "ioCfg"}, "sublet takes up to 32 disks, by names like /dev/sda, and no volumes");
      continue;
    }
    Tree rule = disk_rule(block);
    std::erase_if(rules.children, [&](const Tree& earlier) { return earlier["device"].text == rule["device"].text; });
    rules.push(std::move(rule));
  }
  return rules;
}

Tree batch_io(std::span<const Settings> layers) {
  bool enabled = false;
  Tree rules = Tree::list();
  for (const Settings& layer : layers) {
    const Settings blkio = layer.part("beClass").part("blkioQOS");
    set_if_given(enabled, blkio["enable"].boolean());
    if (blkio["blocks"]) rules = disk_rules(blkio);
  }
  return Tree::map({{"batch", enabled ? rules : Tree::list()}});
}

// A NodeSLO spells out every block, so only one that is turned on is worth a note.
void decline_if_enabled(const Settings& parent, std::string_view key, std::string_view why) {
  if (parent[key].tree()["enable"].is_true()) parent.decline({key}, why);
}

Tree memory_class(std::span<const Settings> layers, std::string_view name) {
  Tree settings = default_memory_qos(name == "systemClass");
  bool enabled = false;
  for (const Settings& layer : layers) {
    const Settings of_class = layer.part(name);
    decline_if_enabled(of_class, "cpuQOS",
                       "it needs a vendor's kernel or core scheduling; use cpu.batchPriority: idle");
    decline_if_enabled(of_class, "resctrlQOS", "sublet does not share out caches or memory bandwidth");
    decline_if_enabled(of_class, "networkQOS", "sublet does not limit the network");
    if (name != "beClass") decline_if_enabled(of_class, "blkioQOS", "sublet limits only batch's block I/O");
    const Settings memory = of_class.part("memoryQOS");
    set_if_given(enabled, memory["enable"].boolean());
    lay_over(settings, memory_qos_given_by(memory, "class"));
  }
  return enabled ? settings : off();
}

}  // namespace

Tree burst_given_by(const Settings& strategy) {
  constexpr std::array kModes = {"none", "kernel", "scale", "both"};
  const Field policy = strategy["policy"];
  const auto mode =
      policy.text() == "" ? std::nullopt : policy.one_of({"none", "cpuBurstOnly", "cfsQuotaBurstOnly", "auto"});
  const auto ceiling = strategy.capped("cfsQuotaBurstPercent", 100, 10'000);
  const auto period = strategy.capped("cfsQuotaBurstPeriodSeconds", -1, 24h / 1s);
  return without_nulls(Tree::map({{"mode", mode ? kModes.at(*mode) : Tree()},
                                  {"amount", share_at(strategy, "cpuBurstPercent", 0, 10'000)},
                                  {"ceiling", written(ceiling, 1_pct)},
                                  {"budget", period == -1 ? "unlimited" : written(period, 1s)}}));
}

Tree burst_spec(std::span<const Settings> layers) {
  Tree burst = Tree::map(
      {{"mode", "none"}, {"amount", "1000%"}, {"ceiling", "300%"}, {"budget", "unlimited"}, {"nodeThreshold", "50%"}});
  for (const Settings& layer : layers) {
    lay_over(burst, burst_given_by(layer));
    lay_over(burst, Tree::map({{"nodeThreshold", share_at(layer, "sharePoolThresholdPercent", 0, 100)}}));
  }
  return Tree::map({{"cpu", Tree::map({{"burst", burst}})}});
}

Tree default_memory_qos(bool of_system) {
  return Tree::map({{"enabled", true},
                    {"min", "0%"},
                    {"low", "0%"},
                    {"high", "0%"},
                    {"reclaimAt", of_system ? "0%" : "95%"},
                    {"reclaimStep", of_system ? "5%" : "2%"},
                    {"oomGroup", "unchanged"}});
}

Tree memory_qos_given_by(const Settings& memory, std::string_view widest_kill) {
  for (const std::string_view key : {"wmarkMinAdj", "priorityEnable", "priority", "pageCacheEnable",
                                     "pageCacheLimitPercent", "pageCacheLimitSize", "pageCacheReclaimSync"}) {
    const std::string& value = memory[key].tree().text;
    if (value != "0" && value != "false") memory.decline({key}, kVendorOnly);
  }
  // Koordinator writes a 0 too, and so undoes the kubelet's own setting.
  const auto kills_group = memory.integer("oomKillGroup", 0, 1);
  return without_nulls(Tree::map({{"min", share_at(memory, "minLimitPercent", 0, 100)},
                                  {"low", share_at(memory, "lowLimitPercent", 0, 100)},
                                  {"high", share_at(memory, "throttlingPercent", 0, 100)},
                                  {"reclaimAt", share_at(memory, "wmarkRatio", 0, 100)},
                                  {"reclaimStep", share_at(memory, "wmarkScalePermill", 1, 1000, BasisPoints{10})},
                                  {"oomGroup", kills_group == 1 ? widest_kill
                                               : kills_group    ? "unchanged"
                                                                : Tree()}}));
}

Tree resource_qos_spec(std::span<const Settings> layers) {
  Tree qos = Tree::map({{"minCeiling", "100%"}});  // Annotations need no strategy.
  if (layers.empty()) return Tree::map({{"memory", Tree::map({{"qos", qos}})}});
  qos.add("classBy", "koordinator");
  for (const Settings& layer : layers) {
    layer.decline({"policies"}, "sublet has neither group identity nor core scheduling");
    layer.decline({"cgroupRoot"}, "sublet leaves the disks' cost model alone");
  }
  for (const auto& [ours, theirs] :
       {std::pair{"services", "lsClass"}, {"pinned", "lsrClass"}, {"batch", "beClass"}, {"system", "systemClass"}}) {
    qos.add(ours, memory_class(layers, theirs));
  }
  return Tree::map({{"memory", Tree::map({{"qos", qos}})}, {"io", batch_io(layers)}});
}

Tree system_spec(std::span<const Settings> layers) {
  if (layers.empty()) return Tree::map();
  Tree system = Tree::map({{"minFree", "0%"}, {"watermarkScaleFactor", std::int64_t{0}}, {"memcgReaper", "unchanged"}});
  for (const Settings& layer : layers) {
    layer.decline({"schedGroupIdentityEnabled", "schedIdleSaverWmark", "pageCacheLimitEnabled"}, kVendorOnly);
    layer.decline({"schedFeatures"}, "sublet leaves the scheduler's features alone");
    if (layer["totalNetworkBandwidth"].tree().text != "0") {
      layer.decline({"totalNetworkBandwidth"}, "sublet does not limit the network");
    }
    const auto factor = layer.capped("minFreeKbytesFactor", 0, 10'000);
    const auto reaps = layer.integer("memcgReapBackGround", 0, 1);
    lay_over(system, Tree::map({{"minFree", written(factor, BasisPoints{1})},
                                {"watermarkScaleFactor", layer.capped("watermarkScaleFactor", 0, 10'000)},
                                {"memcgReaper", reaps == 1 ? "enabled"
                                                : reaps    ? "disabled"
                                                           : Tree()}}));
  }
  return Tree::map({{"system", system}});
}

}  // namespace sublet
