#include "prom/query.h"

#include "base/text.h"
#include "kube/encoding.h"
#include "syntax/json.h"

namespace sublet::prom {

std::string query_path(std::string_view expression) { return "/api/v1/query?query=" + kube::url_escape(expression); }

Result<std::vector<Sample>> read_samples(const kube::Reply& reply) {
  const Tree answer = parse_json(reply.body).value_or(Tree());
  if (!reply.ok())
    return fail("{}", answer["error"].is_null() ? reply.message() : kube::abridge(answer["error"].text, 400));
  if (answer["data"]["resultType"].text != "vector") return fail("the result is not an instant vector");
  std::vector<Sample> samples;
  for (const Tree& sample : answer["data"]["result"].children) {
    const std::vector<Tree>& pair = sample["value"].children;
    samples.push_back({sample["metric"]["instance"].text, pair.size() == 2 ? parse_real(pair[1].text) : std::nullopt});
  }
  return samples;
}

}  // namespace sublet::prom
