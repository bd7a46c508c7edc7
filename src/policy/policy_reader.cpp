#include "policy/policy_reader.h"

#include "objects/objects.h"
#include "policy/settings/parts.h"
#include "policy/settings/spec.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace sublet {

void overlay(Policy& policy, const Field& spec) {
  spec_schema().read(spec, &policy);
  policy.specs.push_back(to_json_line(spec.tree()));
}

Policy read_policy(const Field& object) {
  object.allow_only({"apiVersion", "kind", "metadata", "spec", "status"});
  std::ignore = object["apiVersion"].required("apiVersion: sublet.io/v1alpha1").one_of({"sublet.io/v1alpha1"});
  const Field spec = object["spec"];
  spec_schema().refuse_unknown(spec);
  Policy policy{.name = object["metadata"]["name"].required("name: default").parsed(parse_workload_name).value_or("")};
  overlay(policy, spec);
  return policy;
}

Result<std::optional<Policy>> read_policy_file(std::string_view text, std::string_view file) {
  ASSIGN_OR_RETURN(const auto documents, parse_documents(text, file));
  Faults faults;
  std::optional<Policy> policy;
  for (const Object& object : objects_in(documents, file, faults)) {
    if (object.kind != "QoSPolicy") std::ignore = object.field["kind"].one_of({"QoSPolicy"});
    if (policy) object.field.fault("a second policy; keep one in the file");
    policy = read_policy(object.field);
    refuse_misplaced(object.field["spec"], Scope::host);
  }
  RETURN_IF_FAILED(faults.result());
  return policy;
}

}  // namespace sublet
