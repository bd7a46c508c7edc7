#include "syntax/configuration.h"

#include <algorithm>

#include "base/text.h"
#include "syntax/parser.h"

namespace sublet {
namespace {

class Search {
 public:
  Search(std::string_view file, std::initializer_list<std::string_view> kinds) : file_(file), kinds_(kinds) {}

  Result<> visit(const Tree& document) {
    if (is_wanted(document)) found_.push_back(document);
    for (const Tree& item : document["items"].children) RETURN_IF_FAILED(visit(item));
    if (document["kind"].text != "ConfigMap") return {};
    for (const Tree& value : document["data"].children) RETURN_IF_FAILED(visit_embedded(value));
    return {};
  }

  Result<Tree> only() && {
    if (found_.empty()) return fail("{}: it has no {}", printable(file_), *kinds_.begin());
    if (found_.size() == 1) return std::move(found_.front());
    return fail("{}:{}: a second {}, after the one at line {}; keep one", printable(file_), found_[1].position.line,
                found_[1]["kind"].text, found_[0].position.line);
  }

 private:
  [[nodiscard]] bool is_wanted(const Tree& document) const {
    return std::ranges::count(kinds_, document["kind"].text) > 0;
  }

  Result<> visit_embedded(const Tree& value) {
    // The other values need not be YAML.
    if (std::ranges::none_of(kinds_, [&](std::string_view kind) { return value.text.contains(kind); })) return {};
    ASSIGN_OR_RETURN(auto documents,
                     parse_documents(value.text, fmt::format("{}:{}: {}", file_, value.key_position.line, value.key)));
    for (Tree& document : documents) {
      move_into_file(document, value);
      if (is_wanted(document)) found_.push_back(std::move(document));
    }
    return {};
  }

  std::string_view file_;
  std::vector<std::string_view> kinds_;
  std::vector<Tree> found_;
};

}  // namespace

Result<Tree> find_configuration(std::string_view text, std::string_view file,
                                std::initializer_list<std::string_view> kinds) {
  ASSIGN_OR_RETURN(auto documents, parse_documents(text, file));
  if (documents.size() == 1) {
    const std::string& kind = documents.front()["kind"].text;
    if (kind != "ConfigMap" && kind != "List") return std::move(documents.front());
  }
  Search search(file, kinds);
  for (const Tree& document : documents) RETURN_IF_FAILED(search.visit(document));
  return std::move(search).only();
}

// Only a block after "|" has its lines in the file. Its indentation is not known, and is taken to be the usual.
Position in_file(Position inner, const Tree& holder) {
  const bool is_block = holder.position.column == 1 && holder.position.line > holder.key_position.line;
  if (!is_block || inner.line == 0) return holder.position;
  return {holder.position.line + inner.line - 1, holder.key_position.column + 1 + inner.column};
}

void move_into_file(Tree& tree, const Tree& holder) {
  tree.position = in_file(tree.position, holder);
  tree.key_position = in_file(tree.key_position, holder);
  for (Tree& child : tree.children) move_into_file(child, holder);
}

}  // namespace sublet
