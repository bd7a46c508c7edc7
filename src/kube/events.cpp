#include "kube/events.h"

#include <cstdlib>

#include "base/log.h"
#include "kube/encoding.h"
#include "syntax/printer.h"

namespace sublet::kube {
namespace {

constexpr Duration kRepeatAfter = 10min;

// The API's limits, in bytes.
constexpr std::size_t kLongestNote = 1024;
constexpr std::size_t kLongestWord = 128;
constexpr std::size_t kLongestName = 253;

std::string unique_name(std::string_view subject) {
  const std::string suffix = fmt::format(".{:x}{:08x}", unix_milliseconds(), ::arc4random());
  subject = subject.substr(0, kLongestName - suffix.size());
  return std::string(subject.substr(0, subject.find_last_not_of(".-") + 1)) + suffix;
}

const char* version_of(std::string_view kind) {
  return kind == "QoSPolicy" ? "sublet.io/v1alpha1" : kind == "Job" ? "batch/v1" : "v1";
}

}  // namespace

Events::Events(Client& client, std::string controller, std::string instance, TokenBucket allowance)
    : client_(client), controller_(std::move(controller)), instance_(std::move(instance)), allowance_(allowance) {}

void Events::record(const Event& event) {
  const Instant now = Clock::now();
  std::erase_if(recent_, [&](const auto& entry) { return now - entry.second >= kRepeatAfter; });
  const std::string key =
      fmt::format("{} {} {} {}", to_string(event.subject), event.uid, event.reason, abridge(event.note, kLongestNote));
  if (recent_.contains(key) || !allowance_.take(now)) return;
  recent_[key] = now;
  ++unsent_;

  const std::string space = event.subject.space.empty() ? "default" : event.subject.space;
  client_.send({.method = "POST",
                .path = fmt::format("/apis/events.k8s.io/v1/namespaces/{}/events", url_escape(space)),
                .body = body_of(event, space)},
               guard_.wrap([this, key](const Reply& reply) {
                 --unsent_;
                 if (reply.status == 0 || reply.status == 429 || reply.status >= 500) recent_.erase(key);
                 if (!reply.ok() && !failing_) log::warning("{}", explain(reply, "create", "events.events.k8s.io"));
                 failing_ = !reply.ok();
               }));
}

std::string Events::body_of(const Event& event, const std::string& space) const {
  return to_json_line(Tree::map({
      {"apiVersion", "events.k8s.io/v1"},
      {"kind", "Event"},
      {"metadata", Tree::map({{"name", unique_name(event.subject.name)}, {"namespace", space}})},
      {"eventTime", to_micro_time(unix_milliseconds())},
      {"reportingController", controller_},
      {"reportingInstance", abridge(instance_, kLongestWord)},
      {"type", event.warning ? "Warning" : "Normal"},
      {"reason", abridge(event.reason, kLongestWord)},
      {"action", abridge(event.action, kLongestWord)},
      {"note", abridge(event.note, kLongestNote)},
      {"regarding", Tree::map({{"apiVersion", version_of(event.kind)},
                               {"kind", event.kind},
                               {"namespace", event.subject.space},
                               {"name", event.subject.name},
                               {"uid", event.uid}})},
  }));
}

}  // namespace sublet::kube
