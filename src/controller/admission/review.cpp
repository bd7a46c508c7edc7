#include "controller/admission/review.h"

#include "syntax/json.h"

namespace sublet::controller {
namespace {

FieldMask review_mask() {
  const FieldMask metadata{"metadata",
                           {{"name"}, {"uid"}, {"labels"}, {"annotations"}, {"ownerReferences"}, {"managedFields"}}};
  return {"",
          {{"apiVersion"},
           {"kind"},
           {"request",
            {{"uid"},
             {"operation"},
             {"dryRun"},
             {"namespace"},
             {"name"},
             {"resource"},
             {"subResource"},
             {"userInfo"},
             {"object", {metadata, {"spec"}, {"target"}}}}}}};
}

using Kind = Tree::Kind;

bool is(const Tree& tree, Kind kind) { return tree.kind == kind || tree.is_null(); }

}  // namespace

Result<Tree> read_review(std::string_view body) {
  ASSIGN_OR_RETURN(auto review, parse_json(body, review_mask()));
  if (review["apiVersion"].text != kReviewVersion || review["kind"].text != "AdmissionReview") {
    return fail("not an AdmissionReview of {}", kReviewVersion);
  }
  if (review["request"]["uid"].text.empty()) return fail("request.uid is missing");
  return std::move(review.at("request"));
}

bool is_shaped_like_a_pod(const Tree& object) {
  const Tree& spec = object["spec"];
  return spec["containers"].kind == Kind::list && !spec["containers"].children.empty() &&
         is(spec["initContainers"], Kind::list) && is(object["metadata"], Kind::map) &&
         is(object["metadata"]["labels"], Kind::map) && is(object["metadata"]["annotations"], Kind::map);
}

bool is_shaped_like_a_job(const Tree& object) {
  return is_shaped_like_a_pod(object["spec"]["template"]) && is(object["spec"]["podFailurePolicy"], Kind::map);
}

}  // namespace sublet::controller
