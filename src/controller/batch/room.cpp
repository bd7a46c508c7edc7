#include "controller/batch/room.h"

#include <algorithm>
#include <deque>

namespace sublet::controller {
namespace {

constexpr Duration kPromiseHolds = 5s;  // A later step of admission may refuse the pod, and we are not told.
constexpr Duration kTimeToBind = 20s;   // The scheduler backs off for up to 10 s.
constexpr UnixSeconds kWantLasts = 60;  // A namespace whose pod has overflowed will most likely make another by then.
constexpr std::size_t kMostRivals = 8;
constexpr std::size_t kMostPlacements = 100;
constexpr std::size_t kFailedSearchesInATick = 20;
constexpr int kMostNodesKeptBack = 200;  // After so many, the rest are taken to be too.

Amounts positive(Amounts amounts) { return {at_least_zero(amounts.cpu), at_least_zero(amounts.memory)}; }
Amounts larger(Amounts a, Amounts b) { return {std::max(a.cpu, b.cpu), std::max(a.memory, b.memory)}; }
Amounts smaller(Amounts a, Amounts b) { return {std::min(a.cpu, b.cpu), std::min(a.memory, b.memory)}; }

template <class Pods>
void sort_oldest_first(Pods& pods) {
  std::ranges::sort(pods, [](const auto* a, const auto* b) {
    return std::tie(a->pod.created, a->pod.name) < std::tie(b->pod.created, b->pod.name);
  });
}

}  // namespace

Room::Booking::Booking(std::shared_ptr<Account> of, std::shared_ptr<Node> on, const Ask& ask)
    : account(std::move(of)), node(std::move(on)), amounts(ask.amounts), names(ask.names) {
  account->placed = account->placed + amounts;
  node->taken[names] = node->taken[names] + amounts;
}

Room::Booking::~Booking() {
  account->placed = account->placed - amounts;
  node->taken[names] = node->taken[names] - amounts;
}

const std::shared_ptr<Room::Account>& Room::open_account(const std::string& space) {
  std::shared_ptr<Account>& account = accounts_[space];
  if (!account) account = std::make_shared<Account>(weight_of(space));
  return account;
}

const std::shared_ptr<Room::Node>& Room::open_node(const std::string& name) {
  std::shared_ptr<Node>& node = nodes_[name];
  if (!node) node = std::make_shared<Node>();
  return node;
}

std::shared_ptr<const Ask> Room::shared(const std::shared_ptr<const Ask>& ask) {
  std::weak_ptr<const Ask>& known = asks_[*ask];
  if (known.expired()) known = ask;
  return known.lock();
}

std::int64_t Room::weight_of(const std::string& space) const {
  return weights_.contains(space) ? weights_.at(space) : 1;
}

Room::Account Room::account_of(const std::string& space) const {
  return accounts_.contains(space) ? *accounts_.at(space) : Account{weight_of(space)};
}

void Room::set_node(const std::string& name, std::optional<Lender> lender) {
  if (!lender && !nodes_.contains(name)) return;
  std::optional<Lender>& known = open_node(name)->lender;
  const auto is_alike = [&](NameSet names) {
    return known->offer[names].has_value() == lender->offer[names].has_value();
  };
  if (!known || !lender || known->labels != lender->labels || known->taints != lender->taints ||
      !std::ranges::all_of(kNameSets, is_alike)) {
    suited_.clear();
  }
  known = std::move(lender);
}

void Room::keep_nodes(const std::function<bool(const std::string&)>& is_there) {
  for (const auto& [name, node] : nodes_) {
    if (!is_there(name)) node->lender.reset();
  }
  suited_.clear();
}

void Room::set_weights(std::map<std::string, std::int64_t> weights) {
  weights_ = std::move(weights);
  for (const auto& [space, account] : accounts_) account->weight = weight_of(space);
}

void Room::take(BatchPod pod, Time time) {
  const std::string uid = pod.uid;
  const bool is_bound = !pod.node.empty();
  const bool is_old_want = is_bound && !pod.borrows && time.date - pod.created > kWantLasts;
  if (!pod.ask || pod.has_finished || is_old_want || (pod.is_deleting && !is_bound)) return drop(uid);
  if (bound_.contains(uid)) return;

  std::shared_ptr<Node> booked;
  UnixSeconds since = pod.created;
  Instant booked_at;
  bool is_stuck = false;
  const auto known = unbound_.find(uid);
  if (known != unbound_.end()) {
    const Unbound& before = known->second;
    booked = before.booking ? before.booking->node : nullptr;
    since = before.pod.is_gated ? time.date : before.since;
    std::tie(booked_at, is_stuck) = std::tie(before.booked_at, before.is_stuck);
  }
  const bool was_promised = known == unbound_.end() || (known->second.pod.is_queued && !pod.is_queued);
  if (const auto promised = promises_.find(pod.owner.lineage(pod.name.space));
      promised != promises_.end() && was_promised && pod.borrows && !pod.is_queued) {
    booked = promised->second.booking.node;
    booked_at = time.now;
    promises_.erase(promised);
  }
  const std::shared_ptr<Account> account = open_account(pod.name.space);
  drop(uid);
  if (pod.borrows) account->requested = account->requested + pod.ask->amounts;
  if (pod.borrows && is_bound) {
    bound_.try_emplace(uid, account, open_node(pod.node), *pod.ask);
    return;
  }
  Unbound& unbound = unbound_[uid];
  pod.ask = shared(pod.ask);
  unbound.pod = std::move(pod);
  std::tie(unbound.account, unbound.since, unbound.booked_at, unbound.is_stuck) =
      std::tie(account, since, booked_at, is_stuck);
  account->queued += unbound.pod.is_queued ? 1 : 0;
  if (!unbound.is_with_the_scheduler()) return;
  if (booked) return book(unbound, booked, booked_at);
  // Another replica admitted it. With a backlog, the next tend() looks once for all that are alike.
  if (was_promised && !account->a_want) book(unbound, search("", *unbound.pod.ask).second, time.now);
}

void Room::drop(const std::string& uid) {
  if (const auto bound = bound_.extract(uid)) {
    Account& account = *bound.mapped().account;
    account.requested = account.requested - bound.mapped().amounts;
  } else if (const auto unbound = unbound_.extract(uid)) {
    Account& account = *unbound.mapped().account;
    const BatchPod& pod = unbound.mapped().pod;
    if (pod.borrows) account.requested = account.requested - pod.ask->amounts;
    account.queued -= pod.is_queued ? 1 : 0;
  }
}

void Room::keep_pods(const std::function<bool(const std::string&)>& is_there) {
  std::vector<std::string> gone;
  const auto look_in = [&](const auto& pods) {
    for (const auto& [uid, each] : pods) {
      if (!is_there(uid)) gone.push_back(uid);
    }
  };
  look_in(bound_);
  look_in(unbound_);
  for (const std::string& uid : gone) drop(uid);
}

void Room::book(Unbound& unbound, std::shared_ptr<Node> node, Instant now) {
  if (!node) return;
  unbound.booking.emplace(unbound.account, std::move(node), *unbound.pod.ask);
  unbound.booked_at = now;
}

void Room::tend(Time time) {
  std::erase_if(promises_, [&](const auto& each) { return each.second.until <= time.now; });
  std::erase_if(unbound_, [&](const auto& each) {
    return !each.second.pod.node.empty() && time.date - each.second.pod.created > kWantLasts;
  });
  for (auto& [uid, unbound] : unbound_) {
    if (!unbound.booking) continue;
    const Booking& booking = *unbound.booking;
    const bool still_fits = booking.node->offers(booking.names) &&
                            booking.amounts.fits_in(booking.node->free(booking.names) + booking.amounts);
    unbound.is_stuck = still_fits && unbound.pod.is_unschedulable && time.now - unbound.booked_at > kTimeToBind;
    if (!still_fits || unbound.is_stuck) unbound.booking.reset();
  }
  if (failed_.size() < most_failed_) failed_.clear();
  most_failed_ = failed_.size() + kFailedSearchesInATick;
  add_up_nodes();
  book_the_unbooked(time.now);
  add_up_wants(time.date);
  std::erase_if(nodes_, [](const auto& each) { return !each.second->lender && each.second.use_count() == 1; });
  std::erase_if(accounts_, [](const auto& each) { return each.second.use_count() == 1; });
  std::erase_if(asks_, [](const auto& each) { return each.second.expired(); });
}

void Room::add_up_nodes() {
  offered_ = free_ = most_free_ = {};
  for (const auto& [name, node] : nodes_) {
    Amounts offered;
    Amounts free;
    for (const NameSet names : kNameSets) {
      if (!node->offers(names)) continue;
      offered = larger(offered, *node->lender->offer[names]);
      free = larger(free, node->free(names));
    }
    offered_ = offered_ + offered;
    free_ = free_ + free;
    most_free_ = larger(most_free_, free);
  }
}

// The scheduler will give these whatever comes free, whichever namespace they are in.
void Room::book_the_unbooked(Instant now) {
  std::vector<Unbound*> pods;
  for (auto& [uid, unbound] : unbound_) {
    if (unbound.is_with_the_scheduler() && !unbound.booking && !unbound.is_stuck &&
        unbound.pod.ask->amounts.fits_in(most_free_)) {
      pods.push_back(&unbound);
    }
  }
  sort_oldest_first(pods);
  for (Unbound* unbound : pods) {
    const Ask& ask = *unbound->pod.ask;
    if (failed_.size() >= most_failed_) return;
    if (!failed_.contains({nullptr, &ask})) book(*unbound, search("", ask).second, now);
    unbound->booking ? void(free_ = free_ - ask.amounts) : void(failed_.insert({nullptr, &ask}));
  }
}

void Room::add_up_wants(UnixSeconds date) {
  wanting_.clear();
  for (const auto& [space, account] : accounts_) {
    *account = {account->weight, account->requested, account->placed, {}, {}, 0, account->queued, date};
  }
  for (const auto& [uid, unbound] : unbound_) {
    Account& account = *unbound.account;
    if (unbound.pod.is_gated) continue;
    if (unbound.pod.borrows) {
      ++account.waiting;
      account.waiting_since = std::min(account.waiting_since, unbound.since);
    }
    if (unbound.booking || unbound.is_stuck) continue;
    if (!account.a_want) wanting_.push_back(unbound.account);
    account.wanted = account.wanted + unbound.pod.ask->amounts;
    if (!account.a_want || *unbound.pod.ask < *account.a_want) account.a_want = unbound.pod.ask;
  }
  std::ranges::stable_sort(wanting_, {}, [this](const auto& account) { return level_of(*account); });
}

// Its share of the resource of which it has the most, for each unit of weight.
double Room::level_of(const Account& account) const {
  const auto share = [](auto part, auto whole) {
    return static_cast<double>(part.count) / static_cast<double>(std::max<std::int64_t>(whole.count, 1));
  };
  return std::max(share(account.placed.cpu, offered_.cpu), share(account.placed.memory, offered_.memory)) /
         static_cast<double>(account.weight);
}

// A rival is due what it wants, but no more than would draw it level, so that little room stands idle for it.
std::vector<Room::Rival> Room::rivals_of(const std::string& space) const {
  const double own_level = level_of(account_of(space));
  std::vector<Rival> rivals;
  for (const auto& other : wanting_) {
    if (rivals.size() == kMostRivals) break;
    const double behind = (own_level - level_of(*other)) * static_cast<double>(other->weight);
    if (behind <= 0) continue;
    const BasisPoints gap{static_cast<std::int64_t>(std::min(behind, 1.0) * static_cast<double>((100_pct).count))};
    const Amounts to_draw_level{share_of(offered_.cpu, gap), share_of(offered_.memory, gap)};
    rivals.push_back({other->a_want.get(), smaller(other->wanted, larger(to_draw_level, other->a_want->amounts))});
  }
  return rivals;
}

bool Room::suits(const Nodes::value_type& node, const Ask& ask) {
  if (!node.second->offers(ask.names)) return false;
  const Lender& lender = *node.second->lender;
  return tolerates(ask.placement, lender.taints) && selects(ask.placement, node.first, lender.labels);
}

const std::vector<const Room::Nodes::value_type*>& Room::nodes_for(const Ask& ask) const {
  if (suited_.size() > kMostPlacements) suited_.clear();
  const auto [found, is_new] = suited_.try_emplace({ask.names, ask.placement});
  if (is_new) {
    for (const auto& node : nodes_) {
      if (suits(node, ask)) found->second.push_back(&node);
    }
  }
  return found->second;
}

bool Room::has_lender(const Ask& ask) const {
  return std::ranges::any_of(nodes_for(ask), [&](const auto* node) { return is_active_(node->first); });
}

// With no namespace, shares do not count.
std::pair<Room::Fit, std::shared_ptr<Room::Node>> Room::search(const std::string& space, const Ask& ask) const {
  const std::vector<Rival> rivals = rivals_of(space);
  const auto is_kept_back = [&](const Nodes::value_type& node) {
    Amounts due;
    for (const auto& [other, amounts] : rivals) {
      if (suits(node, *other) && other->amounts.fits_in(*node.second->lender->offer[other->names])) due = due + amounts;
    }
    return !due.fits_in(positive(free_ - ask.amounts));
  };
  Fit found = Fit::no_lender;
  int kept_back = 0;
  for (const auto* each : nodes_for(ask)) {
    const auto& node = *each;
    const bool has_room = ask.amounts.fits_in(node.second->free(ask.names));
    if ((!has_room && found != Fit::no_lender) || !is_active_(node.first)) continue;
    if (has_room && !is_kept_back(node)) return {Fit::fits, node.second};
    found = has_room ? Fit::over_share : Fit::no_room;
    if (has_room && ++kept_back == kMostNodesKeptBack) break;
  }
  return {found, nullptr};
}

void Room::promise(const std::string& space, const std::string& lineage, const Ask& ask, Instant now) {
  const std::shared_ptr<Node> node = search(space, ask).second;
  if (!node) return;
  promises_.emplace(std::piecewise_construct, std::tie(lineage),
                    std::forward_as_tuple(now + kPromiseHolds, open_account(space), node, ask));
  free_ = free_ - ask.amounts;
}

void Room::withdraw(const std::string& lineage) {
  if (const auto found = promises_.find(lineage); found != promises_.end()) promises_.erase(found);
}

std::vector<BatchPod> Room::share_out(const std::function<bool(const BatchPod&)>& is_due, std::size_t most,
                                      Instant now) {
  std::map<std::string, std::deque<Unbound*>> queues;
  for (auto& [uid, unbound] : unbound_) {
    if (unbound.pod.ask->amounts.fits_in(most_free_) && now - unbound.booked_at >= kPromiseHolds &&
        is_due(unbound.pod)) {
      queues[unbound.pod.name.space].push_back(&unbound);
    }
  }
  for (auto& [space, queue] : queues) sort_oldest_first(queue);

  std::vector<BatchPod> chosen;
  while (!queues.empty() && chosen.size() < most && failed_.size() < most_failed_) {
    const auto next = std::ranges::min_element(
        queues, {}, [this](const auto& each) { return level_of(*each.second.front()->account); });
    auto& [space, queue] = *next;
    Unbound& first = *queue.front();
    const std::size_t before = promises_.size();
    const std::pair<const Account*, const Ask*> sought{first.account.get(), first.pod.ask.get()};
    if (!failed_.contains(sought)) promise(space, first.pod.owner.lineage(space), *first.pod.ask, now);
    if (promises_.size() > before) {
      first.booked_at = now;
      chosen.push_back(first.pod);
      queue.pop_front();
    } else {
      failed_.insert(sought);
      std::erase_if(queue, [&](const Unbound* each) { return each->pod.ask == first.pod.ask; });
    }
    if (queue.empty()) queues.erase(next);
  }
  return chosen;
}

std::optional<UnixSeconds> Room::waiting_since(const std::string& uid) const {
  const auto found = unbound_.find(uid);
  if (found == unbound_.end() || !found->second.pod.borrows || found->second.pod.is_gated) return std::nullopt;
  return found->second.since;
}

void Room::each_unbound(const std::function<void(const BatchPod&, UnixSeconds)>& visit) const {
  for (const auto& [uid, unbound] : unbound_) {
    if (unbound.pod.node.empty()) visit(unbound.pod, unbound.since);
  }
}

std::vector<std::string> Room::over_their_share() const {
  std::int64_t weights = 0;
  for (const auto& [space, account] : accounts_) weights += account->weight;
  std::vector<std::string> over;
  for (const auto& [space, account] : accounts_) {
    if (accounts_.size() > 1 && level_of(*account) * static_cast<double>(weights) > 1) over.push_back(space);
  }
  std::ranges::stable_sort(over, std::greater(), [this](const auto& space) { return level_of(*accounts_.at(space)); });
  return over;
}

}  // namespace sublet::controller
