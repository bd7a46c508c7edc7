#include "syntax/parser.h"

#include <yaml.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "base/text.h"
#include "syntax/scalars.h"
#include "syntax/source_text.h"

namespace sublet {
namespace {

using Kind = Tree::Kind;

std::string_view view(const yaml_char_t* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }

Position position_of(const yaml_mark_t& mark) {
  return {static_cast<int>(mark.line) + 1, static_cast<int>(mark.column) + 1};
}

struct Extent {
  Bytes size;
  std::size_t depth = 0;
};

Extent extent_of(const Tree& tree) {
  Extent extent{{static_cast<std::int64_t>(sizeof tree + tree.text.size() + tree.key.size())}};
  for (const Tree& child : tree.children) {
    const Extent below = extent_of(child);
    extent = {extent.size + below.size, std::max(extent.depth, below.depth + 1)};
  }
  return extent;
}

// Builds trees from libyaml's events, without recursion.
class Builder {
 public:
  explicit Builder(std::string_view file, PieceTaker take = {}) : file_(printable(file)), take_(std::move(take)) {}

  Result<> take(const yaml_event_t& event) {
    const Position position = position_of(event.start_mark);
    switch (event.type) {
      case YAML_SCALAR_EVENT: return take_scalar(event, position);
      case YAML_ALIAS_EVENT: return take_alias(view(event.data.alias.anchor), position);
      case YAML_SEQUENCE_START_EVENT: return open(Tree::list(), view(event.data.sequence_start.anchor), position);
      case YAML_MAPPING_START_EVENT: return open(Tree::map(), view(event.data.mapping_start.anchor), position);
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT: return close();
      case YAML_DOCUMENT_END_EVENT:
        anchors_.clear();
        anchored_ = {};
        return {};
      default: return {};
    }
  }

  [[nodiscard]] std::unexpected<Error> refuse(Position position, std::string_view why) const {
    return fail("{}:{}:{}: {}", file_, position.line, position.column, why);
  }

  std::vector<Tree> documents() && { return std::move(documents_); }

 private:
  struct Open {
    Tree tree;
    std::string anchor;
    std::optional<Tree> key;  // Read, and waiting for its value.
  };

  Result<> take_scalar(const yaml_event_t& event, Position position) {
    const auto& scalar = event.data.scalar;
    Tree tree(std::string(reinterpret_cast<const char*>(scalar.value), scalar.length));
    if (scalar.style == YAML_PLAIN_SCALAR_STYLE && view(scalar.tag) != YAML_STR_TAG)
      tree.kind = kind_of_plain(tree.text);
    // A block's text starts on the line after its "|".
    tree.position = scalar.style == YAML_LITERAL_SCALAR_STYLE ? Position{position.line + 1, 1} : position;
    return place(std::move(tree), view(scalar.anchor));
  }

  Result<> take_alias(std::string_view anchor, Position position) {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) return refuse(position, fmt::format("no anchor {} comes before this", quote(anchor)));
    RETURN_IF_FAILED(charge_for_copy(found->second, position));
    return place(found->second, "");
  }

  Result<> charge_for_copy(const Tree& tree, Position position) {
    const Extent extent = extent_of(tree);
    copied_ += extent.size;
    if (copied_ > kMostCopiedByAliases) {
      return refuse(position, fmt::format("anchors and aliases expand past the limit of {}", kMostCopiedByAliases));
    }
    return check_depth(extent.depth, position);
  }

  [[nodiscard]] Result<> check_depth(std::size_t more, Position position) const {
    if (open_.size() + more <= kDeepestNesting) return {};
    return refuse(position, fmt::format("nested deeper than the limit of {} levels", kDeepestNesting));
  }

  Result<> open(Tree tree, std::string_view anchor, Position position) {
    RETURN_IF_FAILED(check_depth(1, position));
    tree.position = position;
    open_.push_back({std::move(tree), std::string(anchor)});
    return {};
  }

  Result<> close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.tree.kind == Kind::map) RETURN_IF_FAILED(settle_keys(closed.tree));
    return place(std::move(closed.tree), closed.anchor);
  }

  // Refuses repeated keys, then brings in merged ones. A map's own keys win, then the earlier merge.
  Result<> settle_keys(Tree& map) const {
    RETURN_IF_FAILED(check_merges(map));
    std::set<std::string> keys;
    std::vector<Tree> own;
    std::vector<Tree> merged;
    for (Tree& entry : map.children) {
      if (entry.key == "<<" && entry.kind == Kind::list) {
        std::ranges::move(entry.children, std::back_inserter(merged));
      } else if (entry.key == "<<") {
        merged.push_back(std::move(entry));
      } else if (keys.insert(entry.key).second) {
        own.push_back(std::move(entry));
      } else {
        return refuse(entry.key_position, fmt::format("{} is given twice; remove one", quote(entry.key)));
      }
    }
    for (Tree& source : merged) {
      if (source.kind != Kind::map) return refuse(source.position, "\"<<\" merges only maps");
      for (Tree& entry : source.children) {
        if (keys.insert(entry.key).second) own.push_back(std::move(entry));
      }
    }
    map.children = std::move(own);
    return {};
  }

  // YAML lets a key overrule a later merge, and Kubernetes lets the merge overrule it.
  [[nodiscard]] Result<> check_merges(const Tree& map) const {
    if (map.find("<<") == nullptr) return {};
    std::map<std::string_view, const Tree*> earlier;
    for (const Tree& entry : map.children) {
      std::map<std::string_view, const Tree*> given;
      if (entry.key != "<<") given.emplace(entry.key, &entry);
      for (const Tree& source : entry.kind == Kind::list ? std::span(entry.children) : std::span(&entry, 1)) {
        if (entry.key != "<<" || source.kind != Kind::map) continue;
        for (const Tree& value : source.children) given.emplace(value.key, &value);
      }
      for (const auto& [key, value] : given) {
        const auto [first, is_new] = earlier.emplace(key, value);
        const bool agrees = value->is_scalar() && first->second->is_scalar() && value->text == first->second->text;
        if (is_new || agrees || entry.key != "<<") continue;
        return refuse(entry.key_position,
                      fmt::format(R"(Kubernetes would let this merge overrule the {} before it; put one "<<" first)",
                                  quote(key)));
      }
    }
    return {};
  }

  [[nodiscard]] bool is_among_items() const {
    return open_.size() == 2 && open_.back().tree.kind == Kind::list && open_.front().key &&
           open_.front().key->text == "items";
  }

  Result<> place(Tree tree, std::string_view anchor) {
    if (++values_ > kMostValues) {
      return refuse(tree.position, fmt::format("more than the limit of {} values", kMostValues));
    }
    if (!anchor.empty()) {
      const Bytes before = copied_;
      RETURN_IF_FAILED(charge_for_copy(tree, tree.position));
      anchored_ += copied_ - before;
      anchors_.insert_or_assign(std::string(anchor), tree);
    }
    if (take_ && (open_.empty() || is_among_items())) {
      if (!tree.is_null()) take_(tree, open_.empty() ? nullptr : &open_.front().tree);
      values_ = 0;
      copied_ = open_.empty() ? Bytes{} : anchored_;
      return {};
    }
    if (open_.empty()) {
      if (!tree.is_null()) documents_.push_back(std::move(tree));
      return {};
    }
    Open& parent = open_.back();
    if (tree.is_null() && (parent.key || parent.tree.kind == Kind::list)) tree.text.clear();
    if (parent.tree.kind == Kind::list) {
      parent.tree.push(std::move(tree));
    } else if (parent.key) {
      tree.key_position = parent.key->position;
      parent.tree.add(parent.key->text, std::move(tree));
      parent.key.reset();
    } else if (tree.is_scalar()) {
      parent.key = std::move(tree);
    } else {
      return refuse(tree.position, "a key must be plain text; is this a template that was not filled in?");
    }
    return {};
  }

  std::string file_;
  PieceTaker take_;
  std::vector<Open> open_;
  std::map<std::string, Tree, std::less<>> anchors_;
  std::vector<Tree> documents_;
  std::int64_t values_ = 0;
  Bytes copied_;
  Bytes anchored_;  // The part of that which the anchors still hold.
};

// libyaml notices some slips only on the line after.
std::string_view likely_cause(std::string_view text, std::size_t line_index) {
  for (std::size_t skipped = 1; skipped < line_index; ++skipped) text.remove_prefix(text.find('\n') + 1);
  text = text.substr(0, text.find('\n', line_index == 0 ? 0 : text.find('\n') + 1));
  if (text.contains("\xc2\xa0")) return "; replace the no-break space here or on the line above with a plain one";
  if (text.contains("```")) return "; remove the Markdown fence";
  if (text.contains(" ...") || text.contains("[...]"))
    return R"(; is this an excerpt, with "..." for what is left out?)";
  if (text.contains("// ") || text.contains("/* ")) return R"(; start a comment with "#")";
  return text.contains('\t') ? "; indent with spaces, not tabs" : "";
}

std::unexpected<Error> syntax_error(const yaml_parser_t& parser, std::string_view text, const Builder& builder) {
  const std::string_view problem = parser.problem != nullptr ? parser.problem : "out of memory";
  if (parser.error == YAML_READER_ERROR) {
    const auto line = std::ranges::count(text.substr(0, parser.problem_offset), '\n') + 1;
    return builder.refuse({text.empty() ? position_of(parser.mark).line : static_cast<int>(line), 1},
                          fmt::format("{}; save the file as UTF-8 text", problem));
  }
  return builder.refuse(position_of(parser.problem_mark),
                        fmt::format("not valid YAML: {}{}", problem, likely_cause(text, parser.problem_mark.line)));
}

// `source` is the whole text, where it is at hand.
Result<> build(Builder& builder, std::string_view source, const std::function<void(yaml_parser_t&)>& connect) {
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) return fail("out of memory");
  const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> owner(&parser, yaml_parser_delete);
  connect(parser);
  for (bool ended = false; !ended;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) return syntax_error(parser, source, builder);
    ended = event.type == YAML_STREAM_END_EVENT;
    const Result<> taken = builder.take(event);
    yaml_event_delete(&event);
    RETURN_IF_FAILED(taken);
  }
  return {};
}

}  // namespace

Result<std::vector<Tree>> parse_documents(std::string_view text, std::string_view file) {
  const std::string source = to_yaml_source(text);
  Builder builder(file);
  RETURN_IF_FAILED(build(builder, source, [&](yaml_parser_t& parser) {
    yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(source.data()), source.size());
  }));
  return std::move(builder).documents();
}

Result<> stream_documents(const std::function<Result<std::size_t>(std::span<char>)>& read, std::string_view file,
                          const PieceTaker& take) {
  struct Input {
    decltype(read) next;
    Result<std::size_t> last = 0;
  } input{read};
  const auto feed = [](void* self, unsigned char* buffer, std::size_t room, std::size_t* filled) {
    Input& from = *static_cast<Input*>(self);
    from.last = from.next({reinterpret_cast<char*>(buffer), room});
    *filled = from.last.value_or(0);
    return from.last ? 1 : 0;
  };
  Builder builder(file, take);
  Result<> built = build(builder, "", [&](yaml_parser_t& parser) { yaml_parser_set_input(&parser, feed, &input); });
  RETURN_IF_FAILED(input.last);
  return built;
}

Result<Tree> parse_document(std::string_view text, std::string_view file) {
  ASSIGN_OR_RETURN(auto documents, parse_documents(text, file));
  if (documents.size() != 1) return fail("{}: expected one document, found {}", printable(file), documents.size());
  return std::move(documents.front());
}

}  // namespace sublet
