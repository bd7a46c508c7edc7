#include "policy/foreign/policy_writer.h"

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "model/numa.h"

namespace sublet {
namespace {

std::string valid_name(const std::string& text) {
  constexpr std::size_t kLongest = 63;
  constexpr std::size_t kLongestStem = kLongest - 9;
  const auto is_plain = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
  };
  std::string name = text;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool parts_words =
        text[at] == '.' && at > 0 && at + 1 < text.size() && is_plain(text[at - 1]) && is_plain(text[at + 1]);
    if (text[at] >= 'A' && text[at] <= 'Z') name[at] = static_cast<char>(text[at] - 'A' + 'a');
    if (!is_plain(name[at]) && !parts_words) name[at] = '-';
  }
  if (name == text && name.size() <= kLongest && is_plain(name.back())) return name;
  name.resize(std::min(name.size(), kLongestStem));
  while (!is_plain(name.back())) name.pop_back();
  return fmt::format("{}-{:08x}", name, fnv1a(text));
}

Tree selector_document(const Selector& selector) {
  Tree labels = Tree::map();
  Tree expressions = Tree::list();
  std::set<std::string_view> labelled;
  for (const auto& [key, values, negated] : selector.requirements) {
    if (values.size() == 1 && !negated && labelled.insert(key).second) {
      labels.add(key, values.front());
    } else if (values.empty()) {
      expressions.push(Tree::map({{"key", key}, {"operator", negated ? "DoesNotExist" : "Exists"}}));
    } else {
      expressions.push(Tree::map({{"key", key}, {"operator", negated ? "NotIn" : "In"}, {"values", list_of(values)}}));
    }
  }
  Tree document = Tree::map();
  if (!labels.children.empty()) document.add("matchLabels", std::move(labels));
  if (!expressions.children.empty()) document.add("matchExpressions", std::move(expressions));
  return document;
}

}  // namespace

Tree policy_document(const PolicyHead& head, const Tree& spec) {
  Tree whole = Tree::map({{"priority", head.priority}});
  if (!head.nodes.requirements.empty()) whole.add("nodeSelector", selector_document(head.nodes));
  if (!head.node_names.empty()) whole.add("nodeNames", list_of(head.node_names));
  return object_of("sublet.io/v1alpha1", "QoSPolicy", Tree::map({{"name", valid_name(head.name)}}), "spec",
                   laid_over(std::move(whole), spec));
}

void lay_over(Tree& base, const Tree& over) {
  for (const Tree& entry : over.children) {
    if (entry.is_null()) continue;
    auto place = std::ranges::find(base.children, entry.key, &Tree::key);
    if (place == base.children.end()) {
      base.add(entry.key, Tree::map());
      place = base.children.end() - 1;
    }
    if (entry.kind == Tree::Kind::map) {
      lay_over(*place, entry);
    } else {
      *place = entry;
    }
  }
}

Tree laid_over(Tree base, const Tree& over) {
  lay_over(base, over);
  return base;
}

Tree written(BasisPoints share) { return to_string(share); }

Tree written(Bytes bytes) { return exactly(bytes); }

Tree written(Duration duration) {
  return duration > 0s && duration % 1min == 0s ? fmt::format("{}m", duration / 1min) : to_string(duration);
}

}  // namespace sublet
