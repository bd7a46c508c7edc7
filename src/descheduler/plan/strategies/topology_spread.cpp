#include <algorithm>
#include <set>

#include "descheduler/plan/strategies/strategy.h"

namespace sublet::descheduler {
namespace {

// A constraint, and a pod that has it.
struct Constraint {
  const cluster::Spread& spread;
  const cluster::Pod& pod;
};

// The nodes and domains that a constraint's policies admit.
struct Eligible {
  std::vector<bool> nodes;
  std::vector<bool> domains;
  std::int64_t domain_count = 0;
};

struct DomainSize {
  std::size_t domain = 0;
  std::int64_t size = 0;
  std::int64_t lost = 0;
};

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return a > 0 ? (a + b - 1) / b : 0; }

// Each domain above the mean gives to the emptiest in turn, from the fullest down. `domains` ascend by size.
void level(std::vector<DomainSize>& domains, std::int64_t total, std::int64_t max_skew) {
  const std::int64_t count = std::ssize(domains);
  auto taker = domains.begin();
  for (auto giver = domains.end() - 1; taker < giver;) {
    const std::int64_t surplus = divide_up(giver->size * count - total, count);
    if (surplus == 0) {
      --giver;
      continue;
    }
    const std::int64_t want = divide_up(total - taker->size * count, count);
    const std::int64_t moved = std::min({surplus, want, divide_up(giver->size - taker->size - max_skew, 2)});
    giver->size -= moved;
    giver->lost += moved;
    taker->size += moved;
    if (moved == 0) ++taker;
  }
}

// As the scheduler will place the replacements for other strategies' victims. `domains` ascend by size, and still do.
void fill_emptiest(std::vector<DomainSize>& domains, std::int64_t pods) {
  for (; pods > 0; --pods) ++(std::ranges::upper_bound(domains, domains.front().size, {}, &DomainSize::size) - 1)->size;
}

class Balancer {
 public:
  explicit Balancer(StrategyContext& context) : context_(context) {}

  std::vector<Constraint> constraints(bool hard, bool soft) {
    std::vector<Constraint> found;
    std::set<std::pair<const void*, const void*>> shapes;
    std::set<std::tuple<const std::string&, const cluster::Spread&, const cluster::Placement*>> seen;
    for (const PodState& state : context_.cluster_index.pods) {
      const cluster::Pod& pod = *state.pod;
      if (pod.spec->spreads.empty() || !state.stays() || !context_.may_take(state)) continue;
      if (!shapes.emplace(pod.spec.get(), pod.placement.get()).second) continue;
      for (const cluster::Spread& spread : pod.spec->spreads) {
        const bool counts = spread.is_hard ? hard : soft;
        if (counts && seen.emplace(pod.space, spread, pod.placement.get()).second) found.push_back({spread, pod});
      }
    }
    return found;
  }

  void balance(const Constraint& constraint, bool needs_fit) {
    const cluster::Spread& spread = constraint.spread;
    const Domains& domains = context_.cluster_index.domains(spread.topology_key);
    const Eligible& eligible = eligible_for(constraint, domains);
    std::map<std::size_t, std::vector<PodState*>> members;
    std::int64_t total = 0;
    std::int64_t coming = 0;
    for (PodState* pod : context_.cluster_index.matching(constraint.pod.space, spread.pods)) {
      if (pod->is_replaced() && !victims_.contains(pod)) ++coming;
      if (!is_counted(*pod) || domains.of_node[pod->node->index] == Domains::kNone) continue;
      members[domains.of_node[pod->node->index]].push_back(pod);
      ++total;
    }

    std::vector<DomainSize> sizes;
    std::int64_t empty = eligible.domain_count;
    for (const auto& [domain, pods] : members) {
      sizes.push_back({domain, std::ssize(pods)});
      if (eligible.domains[domain]) --empty;
    }
    if (sizes.empty()) return;
    std::ranges::stable_sort(sizes, {}, &DomainSize::size);
    const std::int64_t fewest = empty > 0 ? 0 : sizes.front().size;
    if (sizes.back().size - fewest <= spread.max_skew) return;
    sizes.insert(sizes.begin(), static_cast<std::size_t>(empty), DomainSize{});
    fill_emptiest(sizes, coming);
    total += coming;
    level(sizes, total, spread.max_skew);

    std::vector<bool> is_full(domains.names.size());
    for (const auto& [domain, pods] : members) is_full[domain] = std::ssize(pods) * std::ssize(sizes) >= total;
    const Aim aim{
        [&](const NodeState& node) { return eligible.nodes[node.index] && !is_full[domains.of_node[node.index]]; },
        needs_fit};
    for (auto domain_size = sizes.rbegin(); domain_size != sizes.rend() && domain_size->lost > 0; ++domain_size) {
      std::vector<PodState*>& pods = members[domain_size->domain];
      const auto reason = [&] {
        return fmt::format("{}={} has {} matching pods and another domain {}; maxSkew is {}", spread.topology_key,
                           domains.names[domain_size->domain], pods.size(), fewest, spread.max_skew);
      };
      evict_from(pods, domain_size->lost, reason, aim);
    }
  }

 private:
  // Our own victims still count, so that two constraints over the same pods do not each take theirs.
  [[nodiscard]] bool is_counted(const PodState& pod) const {
    return context_.sees(pod.node) && !pod.pod->is_terminating && (!pod.is_victim || victims_.contains(&pod));
  }

  const Eligible& eligible_for(const Constraint& constraint, const Domains& domains) {
    const cluster::Spread& spread = constraint.spread;
    const cluster::Placement* placement = constraint.pod.placement.get();
    const auto [entry, is_new] =
        eligible_.try_emplace({&domains, placement, spread.honours_affinity, spread.honours_taints});
    Eligible& eligible = entry->second;
    if (!is_new) return eligible;
    const Reach& reach = context_.cluster_index.reach(*placement);
    eligible.nodes.resize(context_.cluster_index.nodes.size());
    eligible.domains.resize(domains.names.size());
    for (const NodeState* node : context_.nodes) {
      const std::size_t at = node->index;
      eligible.nodes[at] = domains.of_node[at] != Domains::kNone && (!spread.honours_affinity || reach.selected[at]) &&
                           (!spread.honours_taints || reach.tolerated[at]);
      if (eligible.nodes[at]) eligible.domains[domains.of_node[at]] = true;
    }
    eligible.domain_count = std::ranges::count(eligible.domains, true);
    return eligible;
  }

  void evict_from(std::vector<PodState*>& pods, std::int64_t count, const std::function<std::string()>& reason,
                  const Aim& aim) {
    std::ranges::sort(pods, goes_before);
    std::ranges::stable_partition(pods, [](const PodState* pod) {
      const cluster::Placement& placement = *pod->pod->placement;
      return placement.node_selector.requirements.empty() && !placement.required && placement.preferred.empty();
    });
    count -= std::ranges::count_if(pods, &PodState::is_victim);
    for (PodState* pod : pods) {
      if (count <= 0) {
        context_.spare(*pod, "other pods of its domain go first, and are enough");
      } else if (context_.may_take(*pod) && context_.evict(*pod, reason, aim)) {
        victims_.insert(pod);
        --count;
      }
    }
  }

  StrategyContext& context_;
  std::map<std::tuple<const Domains*, const cluster::Placement*, bool, bool>, Eligible> eligible_;
  std::set<const PodState*> victims_;
};

}  // namespace

struct TopologySpread {
  Names kinds;
  bool needs_fit = true;

  void read(Arguments& arguments) {
    arguments.read_scope();
    kinds = read_choices(arguments["constraints"], {"DoNotSchedule", "ScheduleAnyway"});
    set_if_given(needs_fit, arguments["topologyBalanceNodeFit"].boolean());
  }

  void run(StrategyContext& context) const {
    Balancer balancer(context);
    const bool hard = kinds.empty() || lists(kinds, "DoNotSchedule");
    for (const Constraint& constraint : balancer.constraints(hard, lists(kinds, "ScheduleAnyway")))
      balancer.balance(constraint, needs_fit);
  }
};

template void read_strategy<TopologySpread>(Arguments);

}  // namespace sublet::descheduler
