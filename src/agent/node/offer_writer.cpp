#include "agent/node/offer_writer.h"

#include "formats/printer.h"

namespace sublet::agent {
namespace {

using formats::Tree;

constexpr std::int64_t kAnnotationVersion = 1;
// The watch may simply not have shown our write yet. If somebody has undone it, this bounds the fight.
constexpr Duration kBeforeRepeating = 5s;

std::string annotation_of(const Resources& before) {
  const Tree amounts = Tree::map({{"cpuMilli", before.cpu}, {"memoryBytes", before.memory}});
  std::string json = to_json_line(Tree::map({{"version", kAnnotationVersion}, {"before", amounts}}));
  json.pop_back();
  return json;
}

Resources before_of(const std::string& annotation) {
  const Tree before = formats::parse_json(annotation).value_or(Tree())["before"];
  return {before["cpuMilli"].amount<Millicores>(), before["memoryBytes"].amount<Bytes>()};
}

// In a merge patch, a null removes.
Tree resource_list(const Resources& amounts) {
  const auto in_bytes = [](Bytes bytes) {
    constexpr std::int64_t kMebibyte = (1_MiB).count;
    return bytes.count % kMebibyte == 0 ? fmt::format("{}Mi", bytes.count / kMebibyte) : std::to_string(bytes.count);
  };
  return Tree::map({{formats::kBatchCpu, amounts.cpu ? Tree(std::to_string(amounts.cpu->count)) : Tree()},
                    {formats::kBatchMemory, amounts.memory ? Tree(in_bytes(*amounts.memory)) : Tree()}});
}

std::string describe(const Resources& amounts) {
  return amounts.cpu && amounts.memory ? fmt::format("{} CPU, {}", *amounts.cpu, *amounts.memory) : "none";
}

}  // namespace

void keep_claim(formats::NodeObject& node, const formats::NodeObject& earlier) {
  if (node.lending || !earlier.lending || node.uid != earlier.uid) return;
  if (node.lent_capacity != earlier.lent_capacity || node.lent_capacity == before_of(*earlier.lending)) return;
  node.lending = earlier.lending;
  node.lending_is_lost = true;
  node.node.kubelet->offered = node.lent_capacity;
}

OfferWriter::OfferWriter(EventLoop& loop, Clerk& clerk, kube::Client& client, Callback ready)
    : clerk_(clerk), writer_(loop, client, "the Node's status", std::move(ready)) {}

void OfferWriter::publish(const Resources& offer, const formats::NodeObject& node) {
  const bool withdraws = offer == Resources{};
  const bool stands =
      node.lending && !node.lending_is_lost && node.lent_capacity == offer && node.lent_allocatable == offer;
  if (withdraws ? !node.lending : stands || !offer.cpu || !offer.memory) return writer_.rest();

  const Tree amounts = resource_list(withdraws ? before_of(*node.lending) : offer);
  const Tree annotation = withdraws ? Tree() : Tree(node.lending.value_or(annotation_of(node.lent_capacity)));
  const Tree metadata =
      Tree::map({{"uid", node.uid}, {"annotations", Tree::map({{formats::kLendingAnnotation, annotation}})}});
  const Tree status = Tree::map({{"capacity", amounts}, {"allocatable", amounts}});
  const kube::Request request{
      .method = "PATCH",
      .path = fmt::format("/api/v1/nodes/{}/status?fieldManager=sublet", node.node.name),
      .body = to_json_line(Tree::map({{"metadata", metadata}, {"status", status}})),
      .content_type = "application/merge-patch+json",
      .urgent = offer.cpu < node.lent_allocatable.cpu || offer.memory < node.lent_allocatable.memory,
  };
  writer_.write(request, written_ == offer ? kBeforeRepeating : 0s, [=, this, before = node.lent_allocatable] {
    written_ = offer;
    clerk_.note({.action = "advertise",
                 .target = "node",
                 .file = "status.allocatable",
                 .old_value = describe(before),
                 .value = describe(offer),
                 .reason = withdraws ? "the node no longer lends" : "what batch pods may request in all"});
  });
}

}  // namespace sublet::agent
