// Targets for what comes from an API server, and for what says where that is.
#include <fcntl.h>

#include <algorithm>

#include "base/file.h"
#include "controller/admission/job_retries.h"
#include "controller/admission/onboarding.h"
#include "controller/admission/review.h"
#include "controller/admission/unit_slips.h"
#include "controller/offers.h"
#include "descheduler/readers/cluster_reader.h"
#include "harness.h"
#include "kube/auth/config.h"
#include "objects/lending_annotation.h"
#include "objects/node_reader.h"
#include "objects/objects.h"
#include "objects/pod_reader.h"
#include "policy/rollout_status.h"
#include "syntax/parser.h"
#include "targets.h"

namespace sublet::fuzz {
namespace {

// A field that is read but not in the mask shows as a fault that only the whole object has.
template <auto Read>
void check_mask(const std::string& json, const FieldMask& mask) {
  const auto faults_with = [&](const FieldMask& kept) {
    const Tree object = must(parse_json(json, kept));
    Faults faults;
    Read(Field(object, "object", faults));
    return accepted(faults.result()) ? "" : faults.result().error().message;
  };
  require_same(faults_with(mask), faults_with({}), "the mask keeps all that is read");
}

void check_status(const Tree& policy) {
  Faults faults;
  const auto rewritten = [&](const Tree& status) {
    return to_status(read_rollout_state(Field(status, "status", faults)), policy, "2026-01-01T00:00:00Z");
  };
  const Tree once = rewritten(policy["status"]);
  if (!accepted(faults.result())) return;
  require_same(to_json_line(rewritten(once)), to_json_line(once), "a status reads back");
  must(faults.result());
}

// RFC 6902, as far as onboarding uses it.
void apply_operation(Tree& object, const Tree& operation) {
  const std::string path = operation["path"].text + '/';
  Tree* place = &object;
  std::string key;
  for (std::size_t at = 1; at + 1 < path.size(); ++at) {
    if (path[at] != '/') {
      key += path[at] != '~' ? path[at] : path[++at] == '1' ? '/' : '~';
      continue;
    }
    const bool is_list = place->kind == Tree::Kind::list;
    require(is_list || place->find(key) != nullptr, "a patch's path is there", path);
    place = is_list ? &place->children.at(std::stoul(key)) : &place->at(key);
    key.clear();
  }
  require(place->kind == Tree::Kind::map, "a patch edits a map", path);
  operation["op"].text == "add" ? place->set(key, operation["value"]) : place->remove(key);
}

bool names_other_folders(const Tree& tree) {
  constexpr std::string_view kPaths[] = {"certificate-authority", "client-certificate", "client-key", "tokenFile"};
  return (std::ranges::count(kPaths, tree.key) > 0 && tree.text.contains('/')) ||
         std::ranges::any_of(tree.children, names_other_folders);
}

struct LoneFile {
  explicit LoneFile(std::string_view content) {
    const char* parent = std::getenv("TMPDIR");
    folder = fmt::format("{}/sublet-fuzz-XXXXXX", parent != nullptr ? parent : "/tmp");
    require(::mkdtemp(folder.data()) != nullptr, "there is a folder", folder);
    must(write_all(Fd(::creat(path().c_str(), 0600)).get(), content));
  }
  ~LoneFile() {
    ::unlink(path().c_str());
    ::rmdir(folder.c_str());
  }
  [[nodiscard]] std::string path() const { return folder + "/config"; }

  std::string folder;
};

}  // namespace

void fuzz_objects(std::string_view input) {
  const Claim claim = read_claim(input);
  require(read_claim(*to_annotation(claim)) == claim, "a claim reads back");
  const auto documents = parse_documents(input, "input");
  if (!accepted(documents)) return;
  Faults faults;
  for (const auto& [kind, field] : objects_in(*documents, "input", faults)) {
    const std::string json = to_json_line(field.tree());
    if (kind == "Pod") {
      // Only files need the node's name: an agent's watch selects by it.
      if (field.tree()["spec"]["nodeName"].is_scalar()) check_mask<read_pod>(json, pod_mask());
      check_mask<descheduler::read_pod_parts>(json, descheduler::cluster_mask());
    } else if (kind == "Node") {
      check_mask<read_node>(json, node_mask());
      check_mask<descheduler::read_cluster_node>(json, descheduler::cluster_mask());
      controller::closing_patch(field.tree(), {}, true);
    } else if (kind == "PodDisruptionBudget") {
      check_mask<descheduler::read_budget>(json, descheduler::cluster_mask());
    } else if (kind == "NodeReport") {
      check_mask<descheduler::read_usage_report>(json, descheduler::cluster_mask());
    }
  }
  accepted(faults.result());
  std::ranges::for_each(*documents, check_status);
}

// An AdmissionReview, and then any LimitRange.
void fuzz_admission(std::string_view input) {
  using namespace controller;
  const std::vector<std::string_view> parts = parts_of(input, 2);
  const auto request = read_review(parts[0]);
  if (!accepted(request)) return;
  read_borrower((*request)["object"]);
  // An API server never gives a key twice, and printing keeps only the last.
  const Tree pod = must(parse_json(to_json_line((*request)["object"])));
  read_batch_pod(pod);
  find_unit_slips(pod["spec"], "spec");
  if (is_shaped_like_a_job(pod)) {
    may_become_batch(pod_of_job(pod), {}, {});
    Tree job = pod;
    for (const Tree& operation : keep_retries(pod).children) apply_operation(job, operation);
    require_same(to_json_line(keep_retries(job)), "[]\n", "a Job is changed only once");
  }
  if (!is_shaped_like_a_pod(pod)) return;
  const PriorityClass low{5000, "Never"};
  AdmissionContext surroundings{.space = "jobs", .priority_class = [&](auto&) { return &low; }};
  if (const auto range = parse_json(parts[1])) surroundings.limit_ranges = {*range};
  using enum AdmissionRule::Onboard;
  for (const AdmissionRule& rule :
       {AdmissionRule{
            .policy = "a", .onboard = always, .labels = {{"a/b", "c"}}, .scheduler = "other", .takes_ownerless = true},
        AdmissionRule{.policy = "b",
                      .onboard = by_koordinator_priority,
                      .name_set = NameSet::reclaimed,
                      .priority_class = "low",
                      .when_full = AdmissionRule::WhenFull::wait}}) {
    const Onboarded first = onboard(pod, {&rule, 1}, surroundings);
    Tree patched = pod;
    for (const Tree& operation : first.patch.children) apply_operation(patched, operation);
    require_same(to_json_line(onboard(patched, {&rule, 1}, surroundings).patch), "[]\n", "a second call does nothing");
  }
}

// It is only read: no server is reached and no plugin is run.
void fuzz_kubeconfig(std::string_view input) {
  // The reader opens the files that it is told of, and this machine's are not the fuzzer's to read.
  const auto documents = parse_documents(input, "input");
  if (!documents || std::ranges::any_of(*documents, names_other_folders)) return;
  const auto config = kube::read_kubeconfigs({LoneFile(input).path()}, std::nullopt);
  if (!accepted(config)) return;
  const std::string url = config->server.url();
  require_printable(url);
  require_same(must(kube::parse_server(url)).url(), url, "a server's address reads back");
  require_same(printable(config->token.data), config->token.data, "a token fits in a header");
}

}  // namespace sublet::fuzz
