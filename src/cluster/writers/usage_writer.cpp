#include "cluster/writers/usage_writer.h"

#include "syntax/printer.h"

namespace sublet::agent {

void UsageWriter::Sum::add(std::optional<Millicores> more_cpu, std::optional<Bytes> more_memory) {
  if (!more_cpu || !more_memory) return;
  cpu += *more_cpu;
  memory += *more_memory;
  ++samples;
}

Tree UsageWriter::Sum::with_means(Tree map) const {
  map.add("cpuMilli", cpu / samples);
  map.add("memoryBytes", memory / samples);
  return map;
}

UsageWriter::UsageWriter(EventLoop& loop, kube::Client& client, std::optional<Duration> interval)
    : interval_(interval), writer_(loop, client, "usage in the NodeReport", [] {}) {}

void UsageWriter::publish(const Snapshot& snapshot) {
  if (!interval_ || std::exchange(sampled_at_, snapshot.cpu_sampled_at) == snapshot.cpu_sampled_at) return;
  node_.add(snapshot.node.cpu_used, snapshot.node.memory.front().used);
  for (const Pod& pod : snapshot.pods) pods_[pod.name].add(pod.usage.cpu, pod.usage.memory);
  if (!since_) since_ = snapshot.now;
  if (snapshot.now - *since_ < *interval_ || node_.samples == 0) return;

  Tree pods = Tree::list();
  for (const auto& [name, sum] : pods_) {
    if (sum.samples > 0) pods.push(sum.with_means(Tree::map({{"namespace", name.space}, {"name", name.name}})));
  }
  Tree usage = node_.with_means(Tree::map({{"time", to_rfc3339(unix_milliseconds())}}));
  usage.add("pods", std::move(pods));
  // A manager of its own, so that neither write removes the other's fields. One that fails is not repeated.
  const Tree report = Tree::map({{"apiVersion", "sublet.io/v1alpha1"},
                                 {"kind", "NodeReport"},
                                 {"metadata", Tree::map({{"name", snapshot.node.name}})},
                                 {"status", Tree::map({{"usage", usage}})}});
  writer_.write({.method = "PATCH",
                 .path = fmt::format("/apis/sublet.io/v1alpha1/nodereports/{}?fieldManager=sublet-usage&force=true",
                                     snapshot.node.name),
                 .body = to_json_line(report),
                 .content_type = "application/apply-patch+yaml"},
                0s, [] {});
  since_ = snapshot.now;
  node_ = {};
  pods_.clear();
}

}  // namespace sublet::agent
