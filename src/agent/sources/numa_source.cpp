#include <algorithm>

#include "agent/sources/source.h"
#include "base/file.h"
#include "base/text.h"
#include "kernel/numa_nodes.h"
#include "objects/numa/placements.h"

namespace sublet::agent {
namespace {

constexpr Duration kBetweenMachineReads = 1min;
constexpr Bytes kLargestCheckpoint = 4_MiB;

// Reads the machine's NUMA nodes and the kubelet's checkpoint. While a pod is placed, it also reads what the nodes have
// available and where pods have their memory.
class NumaSource : public Source {
 public:
  explicit NumaSource(const SourceContext& context)
      : kubelet_dir_(context.options.kubelet_dir), inventory_(context.inventory) {}
  void fill(Snapshot& snapshot, const Policy&, const StrategyState& strategy_state) override;

 private:
  void read(Instant now);

  std::optional<std::string> kubelet_dir_;
  const Inventory& inventory_;
  numa::Layout layout_;
  std::optional<Instant> machine_read_at_;
  std::string machine_fault_;
  std::size_t checkpoint_digest_ = 0;
  std::string checkpoint_fault_;
};

// What cannot be read stays as it last was.
void NumaSource::read(Instant now) {
  if (!machine_read_at_ || now - *machine_read_at_ >= kBetweenMachineReads) {
    machine_read_at_ = now;
    auto machine = kernel::read_numa_machine();
    machine_fault_ = machine ? "" : machine.error().message;
    if (machine) layout_.machine = std::move(*machine);
  }
  const std::string path = *kubelet_dir_ + "/memory_manager_state";
  const auto text = read_file(path, kLargestCheckpoint);
  const std::size_t digest = std::hash<std::string>{}(text ? *text : text.error().message);
  if (std::exchange(checkpoint_digest_, digest) != digest) {
    auto checkpoint = text ? read_checkpoint(*text, path) : std::unexpected(text.error());
    if (checkpoint) layout_.kubelet = std::move(*checkpoint);
    const std::string why = checkpoint ? "" : checkpoint.error().message;
    checkpoint_fault_ = checkpoint ? ""
                                   : fmt::format("{}; {}", first_line(why),
                                                 layout_.kubelet ? "its last good content stays"
                                                                 : "placements stay, and no new one is made");
  }
  layout_.fault = machine_fault_.empty() ? checkpoint_fault_ : machine_fault_;
}

void NumaSource::fill(Snapshot& snapshot, const Policy&, const StrategyState& strategy_state) {
  if (!kubelet_dir_) return;
  read(snapshot.now);
  numa::Layout& layout = snapshot.node.numa.emplace(layout_);
  const numa::State& state = strategy_state.numa;
  if (state.placements.empty() && (!layout.kubelet || layout.kubelet->placements.empty())) return;
  const bool binds = state.settings && state.settings->binding == numa::Binding::memory;
  const bool one_waits = binds && std::ranges::any_of(state.placements, [](const auto& each) {
                           return !each.second.is_bound && !each.second.shares.empty();
                         });
  for (const Pod& pod : snapshot.pods) {
    const CgroupRef* cgroup_ref = inventory_.cgroup_ref(Target::of(pod));
    // A batch pod that is placed uses what it was promised.
    if (cgroup_ref == nullptr || (pod.claim ? !one_waits : !pod.is_batch())) continue;
    if (auto use = kernel::read_use_by_node(*cgroup_ref->cgroup.in(kernel::Hierarchy::memory)))
      (pod.claim ? layout.placed_use : layout.batch_use)[pod.uid] = std::move(*use);
  }
  for (const numa::Node& node : layout.machine.nodes) {
    if (const auto available = kernel::read_available_memory(node.id)) layout.available[node.id] = *available;
  }
}

}  // namespace

std::unique_ptr<Source> make_numa_source(const SourceContext& context) { return std::make_unique<NumaSource>(context); }

}  // namespace sublet::agent
