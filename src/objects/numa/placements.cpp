#include "objects/numa/placements.h"

#include "objects/numa/sizes.h"

namespace sublet {
namespace {

constexpr std::string_view kRefusalKinds[] = {"affinity", "allocation", "effort"};

numa::Mask read_nodes(const Field& list) {
  numa::Mask nodes = 0;
  for (const Field& item : list.items()) {
    if (const auto id = item.integer(0, numa::kMostNodes - 1)) nodes |= numa::only(static_cast<int>(*id));
  }
  return nodes;
}

}  // namespace

Tree nodes_document(numa::Mask nodes) {
  return list_of(numa::ids_of(nodes).ids(), [](std::int64_t id) { return id; });
}

Tree shares_document(const std::vector<numa::Share>& shares) {
  Tree containers = Tree::map();
  for (const numa::Share& share : shares) {
    Tree blocks = Tree::list();
    for (const auto& [type, size] : share.sizes) {
      blocks.push(Tree::map({{"type", type}, {"size", size}, {"numaAffinity", nodes_document(share.nodes)}}));
    }
    containers.add(share.container, std::move(blocks));
  }
  return containers;
}

std::vector<numa::Share> read_shares(const Field& containers) {
  std::vector<numa::Share> shares;
  for (const auto& [name, blocks] : containers.entries()) {
    numa::Share share{name};
    for (const Field& block : blocks.items()) {
      const numa::Mask nodes = read_nodes(block["numaAffinity"]);
      if (nodes == 0 || (share.nodes != 0 && nodes != share.nodes))
        block["numaAffinity"].fault("a container's blocks must all have the same nodes, and some");
      share.nodes = nodes;
      share.sizes.emplace_back(block["type"].required("memory").text().value_or(""),
                               Bytes{block["size"].required("1024").integer(0, numa::kLargestSize.count).value_or(0)});
    }
    sort_by_type(share.sizes);
    if (!share.sizes.empty()) shares.push_back(std::move(share));
  }
  return shares;
}

Tree placement_document(const numa::Placement& placement) {
  Tree document = Tree::map({{"namespace", placement.pod.space},
                             {"name", placement.pod.name},
                             {"containers", shares_document(placement.shares)},
                             {"settled", placement.is_settled},
                             {"exact", placement.is_exact},
                             {"bound", placement.is_bound}});
  if (const auto& refusal = placement.refusal) {
    document.add("refusal", Tree::map({{"kind", kRefusalKinds[static_cast<int>(refusal->kind)]},
                                       {"reason", refusal->reason},
                                       {"wanted", nodes_document(refusal->wanted)}}));
  }
  return document;
}

numa::Placement read_placement(const Field& field) {
  numa::Placement placement{{text_of(field["namespace"]), text_of(field["name"])},
                            read_shares(field["containers"]),
                            field["settled"].boolean() == true,
                            field["exact"].boolean() == true};
  placement.is_bound = field["bound"].boolean() == true;
  if (const Field refusal = field["refusal"]) {
    placement.refusal = {static_cast<numa::Refusal::Kind>(refusal["kind"].one_of(kRefusalKinds).value_or(0)),
                         text_of(refusal["reason"]), read_nodes(refusal["wanted"])};
  }
  return placement;
}

}  // namespace sublet
