#include "controller/admission/borrowers.h"

#include <algorithm>

#include "controller/offers.h"

namespace sublet::controller {
namespace {

// Each takes a connection. For more, one watch reads every pod in the cluster.
constexpr std::size_t kMostWatches = 100;

}  // namespace

Resources sum_of(const Resources& one, const Resources& other) {
  return {one.cpu.value_or(Millicores{}) + other.cpu.value_or(Millicores{}),
          one.memory.value_or(Bytes{}) + other.memory.value_or(Bytes{})};
}

void Borrowers::follow(std::set<std::string> spaces) {
  if (spaces.size() > kMostWatches) spaces = {""};
  std::erase_if(sources_, [&](const auto& each) { return !spaces.contains(each.first); });
  for (const std::string& space : spaces) {
    if (!sources_.contains(space)) start(space, sources_[space]);
  }
}

void Borrowers::start(const std::string& space, Source& source) {
  const auto take = [this, &source](const Tree& object) {
    const Pod pod = read_borrower(object);
    if (!pod.borrows()) return;
    const Tree& metadata = object["metadata"];
    source.pods[metadata["namespace"].text][metadata["uid"].text] = pod.lent.requests;
    seen_(metadata["namespace"].text, metadata["uid"].text);
    changed_();
  };
  const auto drop = [this, &source](const Tree& object) {
    const auto found = source.pods.find(object["metadata"]["namespace"].text);
    if (found == source.pods.end()) return;
    found->second.erase(object["metadata"]["uid"].text);
    if (found->second.empty()) source.pods.erase(found);
    changed_();
  };
  const auto keep_only = [this, &source](const std::set<std::string>& uids) {
    for (auto& [name, pods] : source.pods) {
      std::erase_if(pods, [&](const auto& each) { return !uids.contains(each.first); });
    }
    changed_();
  };
  const std::string path = space.empty() ? "/api/v1/pods" : fmt::format("/api/v1/namespaces/{}/pods", space);
  source.watch.emplace(loop_, client_, kube::Collection{path, "pods", std::string(kUnfinished), borrower_mask(), 250},
                       kube::WatchHandlers{.changed = take, .deleted = drop, .listed = keep_only});
}

const Borrowers::Source& Borrowers::source_of(const std::string& space) const {
  return sources_.at(sources_.contains(space) ? space : "");
}

std::optional<Resources> Borrowers::sum_in(const std::string& space) const {
  const Source& source = source_of(space);
  if (source.watch->lists() == 0) return std::nullopt;
  Resources sum{Millicores{}, Bytes{}};
  if (const auto found = source.pods.find(space); found != source.pods.end()) {
    for (const auto& [uid, amounts] : found->second) sum = sum_of(sum, amounts);
  }
  return sum;
}

bool Borrowers::is_behind_in(const std::string& space) const { return source_of(space).watch->problem().has_value(); }

bool Borrowers::is_whole() const {
  return std::ranges::all_of(sources_, [](const auto& each) { return each.second.watch->lists() > 0; });
}

std::vector<std::string> Borrowers::problems() const {
  std::vector<std::string> all;
  for (const auto& [space, source] : sources_) {
    if (const auto& problem = source.watch->problem()) {
      all.push_back(fmt::format("in {}: {}", space.empty() ? "all namespaces" : space, *problem));
    }
  }
  return all;
}

}  // namespace sublet::controller
