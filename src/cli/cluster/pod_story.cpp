#include "cli/cluster/pod_story.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "cli/output/output.h"
#include "controller/batch/batch_pod.h"
#include "controller/fleet/reports.h"

namespace sublet::cli {
namespace {

using controller::BatchPod;

constexpr std::size_t kMostEvents = 20;
constexpr std::size_t kMostPods = 50;

Result<std::vector<Tree>> list_in(Session& session, const char* group, const char* resource, const std::string& space,
                                  std::string selector, FieldMask mask = {}) {
  std::vector<Tree> objects;
  const std::string path = fmt::format("{}{}/{}", group, space.empty() ? "" : "/namespaces/" + space, resource);
  const auto listed = session.list({path, resource, std::move(selector), std::move(mask)},
                                   [&](const Tree& object) { objects.push_back(object); });
  if (!listed)
    return std::unexpected(Error{explain(listed.error(), "list", resource), listed.error().status == 403 ? EACCES : 0});
  return objects;
}

std::string time_of(const Tree& event) {
  for (const Tree* time : {&event["series"]["lastObservedTime"], &event["lastTimestamp"], &event["eventTime"]}) {
    if (const auto parsed = parse_rfc3339(time->text)) return to_rfc3339(*parsed * 1000);
  }
  return {};
}

// The oldest first.
Result<std::vector<Tree>> events_of(Session& session, const char* kind, const PodName& name) {
  ASSIGN_OR_RETURN(auto events, list_in(session, "/api/v1", "events", name.space,
                                        fmt::format("involvedObject.kind={},involvedObject.name={}", kind, name.name)));
  std::ranges::stable_sort(events, {}, time_of);
  return events;
}

std::string node_of(const Tree& event) {
  const bool is_an_agents = event["reportingComponent"].text == "sublet.io/agent";
  return is_an_agents ? event["reportingInstance"].text : event["source"]["host"].text;
}

Result<> check_only_one(const std::vector<Tree>& found, const std::string& name) {
  std::set<std::string> all;
  for (const Tree& object : found) all.insert(fmt::format("{}/{}", object["metadata"]["namespace"].text, name));
  if (all.size() > 1) return fail("{} could be {}; give its namespace", quote(name), join(all, " or "));
  return {};
}

std::string requests_of(const BatchPod& pod) {
  return fmt::format("{} and {}", with_resource(pod.ask->amounts.cpu), with_resource(pod.ask->amounts.memory));
}

// Nothing for those who may not read the reports.
std::optional<std::string> room_for(Session& session, const BatchPod& pod) {
  std::int64_t lending = 0;
  std::int64_t large_enough = 0;
  std::int64_t with_room = 0;
  const auto listed = session.list(
      {.path = controller::all_reports().path, .mask = {"", {{"status", {{"cpuMilli"}, {"memoryBytes"}}}}}},
      [&](const Tree& report) {
        const auto amounts = [&](const char* account) {
          return controller::Amounts{report["status"]["cpuMilli"][account].amount<Millicores>().value_or(Millicores{}),
                                     report["status"]["memoryBytes"][account].amount<Bytes>().value_or(Bytes{})};
        };
        lending += amounts("advertised") != controller::Amounts{} ? 1 : 0;
        large_enough += pod.ask->amounts.fits_in(amounts("advertised")) ? 1 : 0;
        with_room += pod.ask->amounts.fits_in(amounts("advertised") - amounts("requested")) ? 1 : 0;
      });
  if (!listed) return std::nullopt;
  if (lending == 0) return "No node advertises batch resources.";
  return fmt::format("Nodes that lend: {}. Of those, {} advertise enough for it, and {} have enough free.", lending,
                     large_enough, with_room);
}

std::string what_follows(const BatchPod& pod) {
  if (!pod.borrows) {
    return pod.overflow_after
               ? "If no node has ordinary room, it is replaced by a batch pod once a node can lend enough."
               : "It stays on ordinary resources.";
  }
  if (!pod.is_onboarded) return "It requests batch resources itself, so it waits until a node has them.";
  if (pod.overflow_after) {
    return fmt::format("If it still waits at {}, it is replaced by a pod on ordinary resources.",
                       to_rfc3339(pod.created * 1000 + *pod.overflow_after / 1ms));
  }
  return pod.owner.replaces_pods ? "Its policy has admission.whenFull: wait, so it waits until a node has room."
                                 : "It waits until a node has room, because its owner might not replace it.";
}

std::string state_of(const Tree& object) {
  const auto pod = controller::read_batch_pod(object);
  return pod && pod->is_evicted ? "Evicted" : pod && pod->is_queued ? "Queued" : object["status"]["phase"].text;
}

std::vector<std::string> facts_of_pod(Session& session, const Tree& object) {
  std::vector<std::string> facts;
  const auto pod = controller::read_batch_pod(object);
  const Tree& left_alone = object["metadata"]["annotations"][controller::kLeftAlone];
  facts.push_back(pod && pod->borrows    ? fmt::format("It requests {} as batch.", requests_of(*pod))
                  : left_alone.is_null() ? "It requests no batch resources."
                                         : fmt::format("It is on ordinary resources, because {}.", left_alone.text));
  if (pod && !pod->replaces.empty()) {
    facts.push_back(fmt::format("It replaces {}, after {}.", pod->replaces, counted(pod->evictions, "eviction")));
  }
  for (const Tree& condition : object["status"]["conditions"].children) {
    const bool is_unschedulable = condition["reason"].text == "Unschedulable";
    if (!is_unschedulable && condition["type"].text != "DisruptionTarget") continue;
    facts.push_back(
        fmt::format("{}: {}", is_unschedulable ? "The scheduler says" : "It was disrupted", condition["message"].text));
  }
  if (!pod || !pod->ask || !pod->node.empty() || pod->has_finished) return facts;
  if (pod->is_queued) facts.emplace_back("It is kept from the scheduler until it is its namespace's turn.");
  if (auto room = room_for(session, *pod)) facts.push_back(std::move(*room));
  facts.push_back(what_follows(*pod));
  return facts;
}

Result<> add_job(Session& session, const Subject& job, Tree& story) {
  const Tree& spec = job.object["spec"];
  const Tree& status = job.object["status"];
  story.set("state", spec["suspend"].is_true() ? "Suspended" : "Running");
  Tree& facts = story.at("facts");
  for (const Tree& condition : status["conditions"].children) {
    if (!has_word("Complete Failed", ' ', condition["type"].text) || condition["status"].text != "True") continue;
    story.set("state", condition["type"]);
    if (condition["type"].text == "Failed") facts.push(fmt::format("It failed: {}", condition["message"].text));
  }
  facts.push(spec["template"]["metadata"]["annotations"][controller::kRetriesKept].is_null()
                 ? "sublet did not change it when it was created, so its pods are not onboarded."
                 : "Evictions and overflows do not count against its backoffLimit.");
  facts.push(fmt::format("Pods: {} active, {} succeeded and {} failed.", status["active"].integer().value_or(0),
                         status["succeeded"].integer().value_or(0), status["failed"].integer().value_or(0)));
  std::vector<Tree> pods;
  const auto listed = session.list(
      {.path = fmt::format("/api/v1/namespaces/{}/pods", job.name.space), .mask = controller::batch_pod_mask()},
      [&](const Tree& pod) {
        if (controller::read_owner(pod).uid == job.object["metadata"]["uid"].text) pods.push_back(pod);
      });
  if (!listed) return fail("{}", explain(listed.error(), "list", "pods"));
  std::ranges::stable_sort(pods, {}, [](const Tree& pod) { return pod["metadata"]["creationTimestamp"].text; });
  story.set("pods", list_of(std::span(pods).last(std::min(pods.size(), kMostPods)), [](const Tree& object) {
              const auto pod = controller::read_batch_pod(object);
              const bool borrows = pod && pod->borrows;
              const bool waits = pod && pod->ask && pod->node.empty() && !pod->has_finished;
              const Tree& left_alone = object["metadata"]["annotations"][controller::kLeftAlone];
              return Tree::map({{"pod", object["metadata"]["name"]},
                                {"state", state_of(object)},
                                {"node", object["spec"]["nodeName"]},
                                {"resources", borrows ? "batch" : "ordinary"},
                                {"reason", borrows && waits ? Tree(what_follows(*pod)) : left_alone}});
            }));
  return {};
}

}  // namespace

Result<Subject> find_subject(Session& session, const std::string& name, const std::optional<std::string>& space) {
  if (!is_namespaced_name(name.contains('/') ? name : "any/" + name) ||
      (space && !is_namespaced_name(*space + "/any"))) {
    return fail("{} is not a pod's name", quote(name));
  }
  const auto parts = split(name, '/');
  Subject subject{
      .name = {parts.size() > 1 ? std::string(parts.front()) : space.value_or(""), std::string(parts.back())}};
  const std::string by_name = "metadata.name=" + subject.name.name;
  const bool may_name_a_kind = parts.size() > 1 && has_word("job jobs job.batch", ' ', parts.front());
  const auto take = [&](Subject::Kind kind, const std::vector<Tree>& found) -> Result<Subject> {
    RETURN_IF_FAILED(check_only_one(found, subject.name.name));
    subject.kind = kind;
    subject.name.space = found.front()["metadata"]["namespace"].text;
    if (kind != Subject::Kind::gone_pod) subject.object = found.front();
    return subject;
  };

  // A namespace can be called "job" too.
  const auto pods = list_in(session, "/api/v1", "pods", subject.name.space, by_name, controller::batch_pod_mask());
  if (!may_name_a_kind) RETURN_IF_FAILED(pods);
  if (pods && !pods->empty()) {
    const std::string& node = pods->front()["spec"]["nodeName"].text;
    if (!node.empty()) subject.nodes = {node};
    const bool has_ended = has_word("Succeeded Failed", ' ', pods->front()["status"]["phase"].text);
    return take(node.empty() || has_ended ? Subject::Kind::other_pod : Subject::Kind::running_pod, *pods);
  }
  const auto jobs =
      list_in(session, "/apis/batch/v1", "jobs", may_name_a_kind ? space.value_or("") : subject.name.space, by_name);
  if (may_name_a_kind) RETURN_IF_FAILED(jobs);
  if (jobs && !jobs->empty()) return take(Subject::Kind::job, *jobs);

  const std::vector<Tree> events = events_of(session, "Pod", subject.name).value_or(std::vector<Tree>{});
  for (const Tree& event : events) {
    const std::string node = node_of(event);
    if (!node.empty() && std::ranges::count(subject.nodes, node) == 0) subject.nodes.push_back(node);
  }
  return events.empty() ? subject : take(Subject::Kind::gone_pod, events);
}

Result<Tree> story_of(Session& session, const Subject& subject) {
  const bool is_job = subject.kind == Subject::Kind::job;
  Tree story =
      Tree::map({{is_job ? "job" : "pod", to_string(subject.name)}, {"state", "Gone"}, {"facts", Tree::list()}});
  auto events = events_of(session, is_job ? "Job" : "Pod", subject.name);
  if (!events && events.error().code != EACCES) return std::unexpected(events.error());
  if (is_job) {
    RETURN_IF_FAILED(add_job(session, subject, story));
  } else if (subject.kind != Subject::Kind::gone_pod) {
    story.set("state", state_of(subject.object));
    story.set("facts", list_of(facts_of_pod(session, subject.object)));
  } else if (events && events->empty()) {
    return fail("the cluster has no pod or Job {}, and no event of one; `sublet audit` looks further back",
                quote(subject.name.space.empty() ? subject.name.name : to_string(subject.name)));
  }
  if (!events) story.at("facts").push(fmt::format("Its events are left out: {}", events.error().message));
  if (!is_job) story.add("node", subject.nodes.empty() ? Tree() : Tree(subject.nodes.back()));

  Tree told = Tree::list();
  for (const Tree& event : events.value_or(std::vector<Tree>{})) {
    const bool is_ours = event["reportingComponent"].text.starts_with("sublet.io/");
    const bool is_of_another =
        !subject.object.is_null() && event["involvedObject"]["uid"].text != subject.object["metadata"]["uid"].text;
    if (is_of_another || (!is_ours && event["type"].text != "Warning" && event["reason"].text != "Preempted")) continue;
    told.push(Tree::map({{"time", time_of(event)},
                         {"reason", event["reason"]},
                         {"node", node_of(event)},
                         {"message", event["message"]}}));
    if (subject.kind == Subject::Kind::gone_pod && has_word("Evicted KilledForMemory", ' ', event["reason"].text))
      story.set("state", "Evicted");
  }
  told.children.erase(told.children.begin(),
                      told.children.end() - static_cast<std::ptrdiff_t>(std::min(told.children.size(), kMostEvents)));
  story.add("events", std::move(told));
  return story;
}

std::string story_for_people(const Tree& story) {
  const bool is_job = !story["job"].is_null();
  std::string text = fmt::format("{} {}: {}{}\n", is_job ? "Job" : "Pod", printable(story[is_job ? "job" : "pod"].text),
                                 printable(story["state"].text),
                                 story["node"].is_null() ? "" : ", on node " + printable(story["node"].text));
  for (const Tree& fact : story["facts"].children) text += printable(fact.text) + '\n';
  return text +
         table({"POD", "STATE", "NODE", "RESOURCES", "WHY"}, story["pods"],
               {"pod", "state", "node", "resources", "reason"}) +
         table({"TIME", "EVENT", "NODE", "MESSAGE"}, story["events"], {"time", "reason", "node", "message"});
}

}  // namespace sublet::cli
