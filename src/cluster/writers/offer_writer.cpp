#include "cluster/writers/offer_writer.h"

#include "syntax/printer.h"

namespace sublet::agent {
namespace {

constexpr ByNameSet<std::string_view> kAuditSuffix{{"", ", under Katalyst's names"}};

std::string in_bytes(Bytes bytes) {
  constexpr std::int64_t kMebibyte = (1_MiB).count;
  return bytes.count % kMebibyte == 0 ? fmt::format("{}Mi", bytes.count / kMebibyte) : std::to_string(bytes.count);
}

std::string describe(const Resources& amounts) {
  return amounts.cpu && amounts.memory ? fmt::format("{} CPU, {} memory", *amounts.cpu, *amounts.memory) : "none";
}

struct Patch {
  Tree amounts = Tree::map();  // In a merge patch, a null removes.
  bool lowers = false;
  std::vector<AuditEntry> changes;

  // Returns what the annotation is to keep for these names.
  std::optional<Resources> add(NameSet names, const Listing& listed, const Resources& offer,
                               const Resources& left_behind) {
    const bool withdraws = offer == Resources{};
    if (withdraws ? !listed.before : !offer.cpu || !offer.memory) return listed.before;
    const Resources wanted = withdraws ? Resources{std::max(listed.before->cpu, left_behind.cpu),
                                                   std::max(listed.before->memory, left_behind.memory)}
                                       : offer;
    amounts.add(kLentResources[names].cpu, wanted.cpu ? Tree(std::to_string(wanted.cpu->count)) : Tree());
    amounts.add(kLentResources[names].memory, wanted.memory ? Tree(in_bytes(*wanted.memory)) : Tree());
    lowers = lowers || wanted.cpu < listed.allocatable.cpu || wanted.memory < listed.allocatable.memory;
    if (listed.capacity != wanted || listed.allocatable != wanted) {
      changes.push_back(
          {.action = "advertise",
           .target = "node",
           .file = "status.allocatable",
           .old_value = describe(listed.allocatable),
           .value = describe(wanted),
           .reason = fmt::format("{}{}", withdraws ? "the node no longer lends" : "what batch pods may request in all",
                                 kAuditSuffix[names])});
    }
    return withdraws ? std::nullopt : std::optional(listed.before.value_or(listed.capacity));
  }
};

void keep_claim(Listing& listed, const Listing& earlier, Resources& offered) {
  if (listed.before || !earlier.before) return;
  if (listed.capacity != earlier.capacity || listed.capacity == *earlier.before) return;
  listed.before = earlier.before;
  offered = listed.capacity;
}

}  // namespace

void keep_claim(NodeObject& node, const NodeObject& earlier) {
  if (node.uid != earlier.uid) return;
  for (const NameSet names : kNameSets) {
    keep_claim(node.listings[names], earlier.listings[names], node.node.kubelet->offered[names]);
  }
}

OfferWriter::OfferWriter(EventLoop& loop, StateWorker& state_worker, kube::Client& client, Callback ready)
    : state_worker_(state_worker), writer_(loop, client, "the Node's status", std::move(ready)) {}

void OfferWriter::publish(const Offer& offer, const NodeObject& node) {
  Patch patch;
  Claim claim;
  for (const NameSet names : kNameSets) {
    claim[names] = patch.add(names, node.listings[names], offer.amounts[names], offer.left_behind[names]);
  }
  const auto annotation = to_annotation(claim);
  if (patch.changes.empty() && annotation == node.lending) return writer_.rest();

  const Tree metadata = Tree::map({{"uid", node.uid}, {"annotations", Tree::map({{kLendingAnnotation, annotation}})}});
  const Tree status = Tree::map({{"capacity", patch.amounts}, {"allocatable", patch.amounts}});
  const kube::Request request{
      .method = "PATCH",
      .path = fmt::format("/api/v1/nodes/{}/status?fieldManager=sublet", node.node.name),
      .body = to_json_line(Tree::map({{"metadata", metadata}, {"status", status}})),
      .content_type = "application/merge-patch+json",
      .urgent = patch.lowers,
  };
  writer_.write(request, written_ == request.body ? kBeforeRepeating : 0s,
                [this, body = request.body, changes = std::move(patch.changes)] {
                  written_ = body;
                  for (const AuditEntry& change : changes) state_worker_.note(change);
                });
}

}  // namespace sublet::agent
