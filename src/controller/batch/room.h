#pragma once

#include <map>
#include <set>

#include "controller/batch/batch_pod.h"

namespace sublet::controller {

// What a Node's object says.
struct Lender {
  Labels labels;
  std::vector<scheduling::Taint> taints;
  ByNameSet<std::optional<Amounts>> offer;
};

// What is left of the nodes' offers, and which namespace should get it. It has no clock and no client.
//
// A pod that has no node yet is booked on one that it fits. The scheduler may choose another, and knows rules that
// this does not, so a fit is only likely. The deadline on a Pending pod covers the rest.
class Room {
 public:
  enum class Fit { fits, no_lender, no_room, over_share };

  struct Time {
    Instant now;
    UnixSeconds date = 0;
  };

  // Of one namespace.
  struct Account {
    std::int64_t weight = 1;
    Amounts requested;  // By its unfinished pods.
    Amounts placed;     // By those that are bound or booked.
    Amounts wanted;     // By those that have lately found no room.
    std::shared_ptr<const Ask> a_want;
    std::int64_t waiting = 0;  // Borrowers without a node.
    std::int64_t queued = 0;
    UnixSeconds waiting_since = 0;
  };
  using Accounts = std::map<std::string, std::shared_ptr<Account>>;

  // `is_active` says whether a node's agent stands behind its offer.
  explicit Room(std::function<bool(const std::string& node)> is_active) : is_active_(std::move(is_active)) {}

  // With nothing, the node has gone or takes no pods.
  void set_node(const std::string& name, std::optional<Lender> lender);
  void keep_nodes(const std::function<bool(const std::string& name)>& is_there);
  void set_weights(std::map<std::string, std::int64_t> weights);
  void take(BatchPod pod, Time time);
  void drop(const std::string& uid);
  void keep_pods(const std::function<bool(const std::string& uid)>& is_there);
  // Once a second.
  void tend(Time time);

  [[nodiscard]] Fit fit(const std::string& space, const Ask& ask) const { return search(space, ask).first; }
  [[nodiscard]] bool has_lender(const Ask& ask) const;
  // Books a pod that the watch has yet to show, if it fits.
  void promise(const std::string& space, const std::string& lineage, const Ask& ask, Instant now);
  void withdraw(const std::string& lineage);
  // Promises room to as many of the pods that `is_due` accepts as fit, always to the namespace that has the least for
  // its weight, and gives those pods.
  std::vector<BatchPod> share_out(const std::function<bool(const BatchPod&)>& is_due, std::size_t most, Instant now);

  [[nodiscard]] bool knows(const std::string& uid) const { return bound_.contains(uid) || unbound_.contains(uid); }
  // Only of a borrower that waits for a node.
  [[nodiscard]] std::optional<UnixSeconds> waiting_since(const std::string& uid) const;
  // With when each began to wait for a node.
  void each_unbound(const std::function<void(const BatchPod&, UnixSeconds since)>& visit) const;
  [[nodiscard]] const Accounts& accounts() const { return accounts_; }
  [[nodiscard]] Account account_of(const std::string& space) const;
  // The namespaces that hold more than their weight's share of all that is offered, the furthest over first.
  [[nodiscard]] std::vector<std::string> over_their_share() const;

 private:
  struct Node {
    std::optional<Lender> lender;
    ByNameSet<Amounts> taken;

    [[nodiscard]] Amounts free(NameSet names) const { return *lender->offer[names] - taken[names]; }
    [[nodiscard]] bool offers(NameSet names) const { return lender && lender->offer[names]; }
  };
  using Nodes = std::map<std::string, std::shared_ptr<Node>>;

  // Counts an amount on a node for as long as it lives.
  class Booking {
   public:
    Booking(std::shared_ptr<Account> of, std::shared_ptr<Node> on, const Ask& ask);
    Booking(const Booking&) = delete;
    Booking& operator=(const Booking&) = delete;
    ~Booking();

    const std::shared_ptr<Account> account;
    const std::shared_ptr<Node> node;
    const Amounts amounts;
    const NameSet names;
  };

  // Also a pod that has just overflowed, wherever it runs.
  struct Unbound {
    BatchPod pod;
    std::shared_ptr<Account> account;
    UnixSeconds since = 0;
    std::optional<Booking> booking;
    Instant booked_at;      // Or promised room.
    bool is_stuck = false;  // The scheduler would not put it where there was room.

    [[nodiscard]] bool is_with_the_scheduler() const { return pod.borrows && !pod.is_queued && !pod.is_gated; }
  };

  struct Promise {
    Promise(Instant lasts_until, std::shared_ptr<Account> account, std::shared_ptr<Node> node, const Ask& ask)
        : until(lasts_until), booking(std::move(account), std::move(node), ask) {}

    Instant until;
    Booking booking;
  };

  // A namespace that has less for its weight than the one that asks, and what is kept back for it.
  struct Rival {
    const Ask* ask;
    Amounts due;
  };

  [[nodiscard]] std::pair<Fit, std::shared_ptr<Node>> search(const std::string& space, const Ask& ask) const;
  [[nodiscard]] std::vector<Rival> rivals_of(const std::string& space) const;
  [[nodiscard]] const std::vector<const Nodes::value_type*>& nodes_for(const Ask& ask) const;
  static bool suits(const Nodes::value_type& node, const Ask& ask);
  [[nodiscard]] double level_of(const Account& account) const;
  [[nodiscard]] std::int64_t weight_of(const std::string& space) const;
  const std::shared_ptr<Account>& open_account(const std::string& space);
  const std::shared_ptr<Node>& open_node(const std::string& name);
  std::shared_ptr<const Ask> shared(const std::shared_ptr<const Ask>& ask);
  void book(Unbound& unbound, std::shared_ptr<Node> node, Instant now);
  void add_up_nodes();
  void book_the_unbooked(Instant now);
  void add_up_wants(UnixSeconds date);

  std::function<bool(const std::string&)> is_active_;
  std::map<std::string, std::int64_t> weights_;
  Nodes nodes_;
  // The nodes that each kind of pod could run on. Reading every node's labels takes milliseconds.
  mutable std::map<std::pair<NameSet, scheduling::Placement>, std::vector<const Nodes::value_type*>> suited_;
  Accounts accounts_;
  std::map<Ask, std::weak_ptr<const Ask>> asks_;  // Replicas share one, so a search that fails need not be repeated.
  std::map<std::string, Booking> bound_;          // By UID, like the next.
  std::map<std::string, Unbound> unbound_;
  std::multimap<std::string, Promise> promises_;  // By lineage, since a pod has no UID yet while it is being changed.
  std::vector<std::shared_ptr<Account>> wanting_;
  // Only some searches may fail in a second, since each visits every node. These are not repeated until all have been.
  std::set<std::pair<const Account*, const Ask*>> failed_;
  std::size_t most_failed_ = 0;
  Amounts offered_;
  Amounts free_;
  Amounts most_free_;  // On any one node.
};

}  // namespace sublet::controller
