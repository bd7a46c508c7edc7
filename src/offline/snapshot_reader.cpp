#include "offline/snapshot_reader.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/text.h"
#include "objects/objects.h"
#include "objects/pod_reader.h"
#include "offline/snapshot_file.h"
#include "policy/foreign/colocation_profile.h"
#include "policy/foreign/koordinator_annotations.h"
#include "policy/policy_set.h"
#include "syntax/parser.h"

namespace sublet::offline {
namespace {

constexpr std::size_t kMostErrorsListed = 100;
const std::initializer_list<std::string_view> kKinds = {
    "Node",      "Pod",     "NodeMetrics",           "PodMetrics",         "QoSPolicy",
    "ConfigMap", "NodeSLO", "AdminQoSConfiguration", "CustomNodeResource", kColocationProfile};

// Leaving out a "qospolicy" as if it were some other kind would give a plausible but wrong plan.
bool is_misspelt(const std::string& kind) {
  return std::ranges::any_of(kKinds, [&](std::string_view known) { return same_but_for_case(kind, known); });
}

// A manifest often leaves the namespace to kubectl, and there is only one of Koordinator's ConfigMap.
std::string identity_of(const Object& object) {
  const Tree& metadata = object.field.tree()["metadata"];
  const std::string& space = metadata["namespace"].text;
  return fmt::format("{}/{}/{}", object.kind, object.kind == "ConfigMap" || space.empty() ? "default" : space,
                     metadata["name"].text);
}

void check_snapshot_version(const Field& document) {
  if (document.tree()["snapshot"]["version"].integer() <= kSnapshotVersion) return;
  document["snapshot"]["version"].fault(
      fmt::format("this sublet reads snapshots up to version {}; use the newer one that wrote it", kSnapshotVersion));
}

// What `plan` and `convert` do alike with their files. The foreign objects in them are read here.
class ObjectReader {
 public:
  // `take` says whether an object is of a kind that it wants.
  // An object is left out if an earlier call has read one of its kind and name.
  Result<> read(std::span<const Input> inputs, const std::function<bool(const Object&)>& take) {
    Faults faults;
    const std::set<std::string> superseded = identities_;
    for (const Input& input : inputs) {
      const auto documents = parse_documents(input.text, input.file);
      if (!documents) {
        errors_.push_back(documents.error().message);
        continue;
      }
      if (documents->empty()) notes_.push_back(fmt::format("{} is empty", printable(input.file)));
      for (const Tree& document : *documents) {
        check_snapshot_version(Field(document, input.file, faults));
        if (!document["round"]["input"]["measured"]["node"]["pool"].is_null()) names_ = TargetNames::plain_host;
      }
      for (const Object& object : objects_in(*documents, input.file, faults)) {
        if (superseded.contains(*identities_.insert(identity_of(object)).first)) continue;
        const bool is_wanted = take(object);
        if (!take_foreign(object, input.file) && !is_wanted) pass_over(object);
      }
    }
    if (const auto checked = faults.result(); !checked) errors_.push_back(checked.error().message);
    if (!errors_.empty()) return std::unexpected(Error{join(errors_, "\n")});
    return {};
  }

  void claim(const std::string& what, const Field& field) {
    const auto [first, fresh] = claims_.try_emplace(what, field.where());
    if (!fresh) field.fault(fmt::format("a second {}, after the one at {}; keep one", what, first->second));
  }

  [[nodiscard]] bool is_empty() const { return identities_.empty(); }
  [[nodiscard]] TargetNames names() const { return names_; }

  void leave_out(const std::string& what) { ++left_out_[what]; }

  [[nodiscard]] Translation translation() const {
    Translation all = translate(foreign_);
    Translation of_profiles = translate(profiles_);
    std::ranges::move(of_profiles.policies, std::back_inserter(all.policies));
    std::ranges::move(of_profiles.notes, std::back_inserter(all.notes));
    return all;
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> notes = notes_;
    for (const auto& [what, count] : left_out_)
      notes.push_back(fmt::format("left out {} {}", counted(count, "object"), what));
    return notes;
  }

 private:
  bool take_foreign(const Object& object, std::string_view file) {
    if (object.kind == kColocationProfile) {
      profiles_.push_back(read_colocation_profile(object.field));
      claim(fmt::format("{} {}", kColocationProfile, quote(profiles_.back().name)), object.field);
      return true;
    }
    const std::vector<ForeignPart> parts = read_foreign(object.kind, object.field.tree(), file);
    if (!parts.empty()) claim(parts.back().name, object.field);
    for (const ForeignPart& part : parts) {
      if (part.settings) foreign_.push_back(*part.settings);
      if (!part.settings && errors_.size() < kMostErrorsListed) errors_.push_back(part.settings.error().message);
    }
    return !parts.empty();
  }

  void pass_over(const Object& object) {
    if (object.field["apiVersion"].text().value_or("").starts_with("sublet.io/") || is_misspelt(object.kind)) {
      std::ignore = object.field["kind"].one_of(kKinds);
    }
    leave_out(fmt::format("of kind {}{}", quote(object.kind),
                          object.kind == "ConfigMap" ? fmt::format(" not named {}", kSloConfigMap) : ""));
  }

  std::vector<Foreign> foreign_;
  std::vector<ColocationProfile> profiles_;
  std::set<std::string> identities_;
  std::map<std::string, std::string> claims_;
  std::map<std::string, int> left_out_;
  std::vector<std::string> notes_;
  std::vector<std::string> errors_;
  TargetNames names_ = TargetNames::kubernetes;
};

class Assembler {
 public:
  explicit Assembler(ObjectReader& reader) : reader_(&reader) {}

  bool take(const Object& object) {
    const Field& field = object.field;
    if (object.kind == "Node") {
      reader_->claim("Node", field);
      node_ = read_node(field);
    } else if (object.kind == "QoSPolicy") {
      policies_.push_back(read_policy_object(field));
      reader_->claim(fmt::format("QoSPolicy {}", quote(policies_.back().name)), field);
    } else if (object.kind == "Pod") {
      PodObject read = read_pod(field);
      read.pod.annotated = read_tuning_annotations(field.tree()["metadata"]["annotations"]);
      reader_->claim(fmt::format("Pod {}", to_string(read.pod.name)), field);
      pods_.emplace(read.pod.name, read);
    } else if (object.kind == "NodeMetrics") {
      node_metrics_.emplace(claim_for_node(object), read_node_metrics(field));
    } else if (object.kind == "CustomNodeResource") {
      reported_.emplace(claim_for_node(object), read_custom_node_resource(field));
    } else if (object.kind == "PodMetrics") {
      const PodName name = read_pod_name(field);
      reader_->claim(fmt::format("PodMetrics {}", to_string(name)), field);
      pod_metrics_.emplace(name, read_pod_metrics(field));
    } else {
      return false;
    }
    return true;
  }

  // A proposal is often an edited copy of what the cluster has, whose status holds the old settings.
  void forget_revisions() {
    for (PolicyObject& policy : policies_) policy.revisions.reset();
  }

  Result<OfflineNode> finish() && {
    if (!node_ && !pods_.empty()) {
      return fail("there are Pods but no Node; add the output of `kubectl get node NAME -o yaml`");
    }
    const Translation translation = reader_->translation();
    policies_ = with_translated(std::move(policies_), translation);
    OfflineNode offline{
        .has_policies = !policies_.empty(), .foreign_notes = translation.notes, .names = reader_->names()};
    if (node_) {
      offline.policy = combine(policies_, node_->node.name, node_->labels);
      offline.snapshot = assemble(offline.policy.value_or(Policy{}));
    }
    offline.notes = reader_->notes();
    for (const PolicyObject& policy : policies_) {
      if (!policy.revisions) continue;
      offline.notes.push_back(
          fmt::format("the QoSPolicy {} has steps, so the revisions in its status are planned, and not its spec",
                      quote(policy.name)));
    }
    return offline;
  }

 private:
  std::string claim_for_node(const Object& object) {
    std::string name = object.field["metadata"]["name"].required("name: worker-1").text().value_or("");
    reader_->claim(fmt::format("{} {}", object.kind, quote(name)), object.field);
    return name;
  }

  Snapshot assemble(const Policy& policy) {
    Snapshot snapshot{.node = std::move(node_->node), .steady = true};
    const Resources node_use = node_metrics_[snapshot.node.name];
    snapshot.node.cpu_used = node_use.cpu;
    snapshot.node.is_exempt = is_exempt(policies_, snapshot.node.name, node_->labels);
    MemoryBound& machine = snapshot.node.memory.front();
    machine.used = node_use.memory;
    machine.kubelet_threshold = policy.memory.kubelet_soft_threshold(machine.capacity);
    if (const auto found = reported_.find(snapshot.node.name); found != reported_.end()) {
      snapshot.node.reported = found->second;
    } else if (!policy.lending.enabled && !node_->listings[NameSet::batch].before) {
      snapshot.node.reported = node_->listings[NameSet::batch].allocatable;  // Another product lends.
    }
    for (auto& [name, read] : pods_) {
      // A manifest that has never been to a cluster has neither a node nor a phase.
      const bool here = read.node_name == snapshot.node.name || (read.node_name.empty() && read.phase.empty());
      if (!here) reader_->leave_out(fmt::format("of kind Pod not bound to {}", snapshot.node.name));
      if (!here || read.has_finished()) continue;
      read.pod.usage = {.cpu = pod_metrics_[name].cpu, .memory = pod_metrics_[name].memory};
      snapshot.pods.push_back(under_policy(std::move(read.pod), policy));
    }
    return snapshot;
  }

  ObjectReader* reader_;
  std::optional<NodeObject> node_;
  std::vector<PolicyObject> policies_;
  std::map<PodName, PodObject> pods_;
  std::map<std::string, Resources> node_metrics_;
  std::map<std::string, Resources> reported_;
  std::map<PodName, Resources> pod_metrics_;
};

}  // namespace

Result<OfflineNode> read_offline_node(std::span<const Input> inputs, std::span<const Input> proposed) {
  ObjectReader reader;
  Assembler assembler(reader);
  const auto take = [&](const Object& object) { return assembler.take(object); };
  RETURN_IF_FAILED(reader.read(proposed, take));
  if (!proposed.empty() && reader.is_empty()) return fail("what is proposed has no object");
  assembler.forget_revisions();
  RETURN_IF_FAILED(reader.read(inputs, take));
  return std::move(assembler).finish();
}

Result<Conversion> read_conversion(std::span<const Input> inputs) {
  ObjectReader reader;
  RETURN_IF_FAILED(reader.read(inputs, [](const Object& object) { return object.kind == "Node"; }));
  return Conversion{reader.translation(), reader.notes()};
}

}  // namespace sublet::offline
