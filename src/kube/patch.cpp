#include "kube/patch.h"

#include "syntax/printer.h"

namespace sublet::kube {

Request replace_field(std::string path, const std::string& version, std::string_view field, Tree value) {
  Tree patch = Tree::list();
  patch.push(Tree::map({{"op", "replace"}, {"path", "/metadata/resourceVersion"}, {"value", version}}));
  patch.push(Tree::map({{"op", "add"}, {"path", fmt::format("/{}", field)}, {"value", std::move(value)}}));
  return {.method = "PATCH",
          .path = std::move(path),
          .body = to_json_line(patch),
          .content_type = "application/json-patch+json",
          .timeout = 10s};
}

}  // namespace sublet::kube
