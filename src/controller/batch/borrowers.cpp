#include "controller/batch/borrowers.h"

#include <algorithm>

#include "objects/amounts_reader.h"
#include "objects/scheduling_reader.h"
#include "objects/selector_reader.h"

namespace sublet::controller {
namespace {

FieldMask lender_mask() {
  return {
      "",
      {{"metadata", {{"name"}, {"labels"}}}, {"spec", {{"taints"}, {"unschedulable"}}}, {"status", {{"allocatable"}}}}};
}

// A node that is not ready has a taint.
std::optional<Lender> read_lender(const Tree& object) {
  Faults ignored;
  const Field node(object, "node", ignored);
  const Field allocatable = node["status"]["allocatable"];
  Lender lender;
  for (const NameSet names : kNameSets) {
    const auto [cpu, memory] = read_lent_amounts(allocatable, names);
    if (cpu || memory) lender.offer[names] = {cpu.value_or(Millicores{}), memory.value_or(Bytes{})};
  }
  if (lender.offer == decltype(lender.offer){}) return std::nullopt;
  lender.labels = read_labels(node);
  for (const Tree& amount : allocatable.tree().children) {
    if (amount.key.contains('/') && !is_lent(amount.key) && amount.text != "0") {
      lender.labels.emplace_back(device_label(amount.key), "");
    }
  }
  lender.labels.shrink_to_fit();
  lender.taints = read_taints(node);
  if (object["spec"]["unschedulable"].is_true()) {
    lender.taints.push_back({"node.kubernetes.io/unschedulable", "", "NoSchedule"});
  }
  return lender;
}

Room::Time time_now() { return {Clock::now(), unix_milliseconds() / 1000}; }

}  // namespace

Borrowers::Borrowers(EventLoop& loop, kube::Client& client, const Reports& reports)
    : room([&reports](const std::string& node) {
        const Report* report = reports.find(node);
        return report != nullptr && report->is_lending;
      }),
      nodes_(loop, client, {"/api/v1/nodes", "nodes", "", lender_mask(), 100},
             {.changed = [this](const Tree& object) { take_node(object); },
              .deleted =
                  [this](const Tree& object) {
                    node_uids_.erase(object["metadata"]["name"].text);
                    room.set_node(object["metadata"]["name"].text, std::nullopt);
                  },
              .listed =
                  [this](const std::set<std::string>& uids) {
                    std::erase_if(node_uids_, [&](const auto& each) { return !uids.contains(each.second); });
                    room.keep_nodes([this](const std::string& name) { return node_uids_.contains(name); });
                  }}),
      pods_(loop, client, {"/api/v1/pods", "pods", "", batch_pod_mask(), 250},
            {.changed = [this](const Tree& object) { take_pod(object, false); },
             .deleted = [this](const Tree& object) { take_pod(object, true); },
             .listed =
                 [this](const std::set<std::string>& uids) {
                   const auto is_there = [&](const std::string& uid) { return uids.contains(uid); };
                   room.keep_pods(is_there);
                   predecessors.keep_pods(is_there);
                 }}) {}

void Borrowers::take_node(const Tree& object) {
  node_uids_[object["metadata"]["name"].text] = object["metadata"]["uid"].text;
  room.set_node(object["metadata"]["name"].text, read_lender(object));
}

void Borrowers::take_pod(const Tree& object, bool is_gone) {
  const std::string& uid = object["metadata"]["uid"].text;
  std::optional<BatchPod> pod = read_batch_pod(object);
  if (pod) {
    // A pod that the kubelet evicted long ago stays in the list.
    if (!pod->has_finished || room.knows(uid) || is_whole()) predecessors.take(*pod, Clock::now());
    for (const Listener& listener : listeners_) listener(*pod, is_gone);
  }
  if (is_gone) predecessors.drop(uid);
  pod && !is_gone ? room.take(std::move(*pod), time_now()) : room.drop(uid);
}

void Borrowers::tend() {
  room.tend(time_now());
  predecessors.tend(Clock::now());
}

std::vector<std::string> Borrowers::problems() const {
  std::vector<std::string> all;
  for (const auto& problem : {nodes_.problem(), pods_.problem()}) {
    if (problem) all.push_back(*problem);
  }
  return all;
}

}  // namespace sublet::controller
