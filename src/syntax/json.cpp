#include "syntax/json.h"

#include <simdjson.h>

#include <algorithm>

#include "base/text.h"
#include "syntax/parser.h"
#include "syntax/scalars.h"

namespace sublet {
namespace {

namespace ondemand = simdjson::ondemand;
using Code = simdjson::error_code;

bool take_one_of(std::string_view& text, std::string_view letters) {
  if (text.empty() || !letters.contains(text.front())) return false;
  text.remove_prefix(1);
  return true;
}

bool take_digits(std::string_view& text) {
  const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count > 0;
}

bool is_number(std::string_view text) {
  take_one_of(text, "-");
  if (!take_one_of(text, "0") && !take_digits(text)) return false;
  if (take_one_of(text, ".") && !take_digits(text)) return false;
  if (!take_one_of(text, "eE")) return text.empty();
  take_one_of(text, "+-");
  return take_digits(text) && text.empty();
}

// As in parse_document, only a whole number that fits is of the kind `number`.
Code copy_word(std::string_view word, Tree& tree) {
  if (word == "null") return Code::SUCCESS;
  if (word != "true" && word != "false" && !is_number(word)) return Code::TAPE_ERROR;
  tree.text = word;
  tree.kind = kind_of_plain(word);
  return Code::SUCCESS;
}

class Copier {
 public:
  Code copy(ondemand::value value, const FieldMask& mask, std::size_t depth, Tree& tree) {
    if (++values_ > kMostValues) return Code::CAPACITY;
    auto type = ondemand::json_type::null;
    if (const Code code = value.type().get(type)) return code;
    if (type == ondemand::json_type::string) {
      std::string_view text;
      if (const Code code = value.get_string().get(text)) return code;
      tree.kind = Tree::Kind::string;
      tree.text = text;
      return Code::SUCCESS;
    }
    if (type != ondemand::json_type::array && type != ondemand::json_type::object) {
      return copy_word(trim(value.raw_json_token()), tree);
    }
    if (depth >= kDeepestNesting) return Code::DEPTH_ERROR;
    if (type == ondemand::json_type::object) return copy_map(value, mask, depth + 1, tree);
    ondemand::array list;
    if (const Code code = value.get_array().get(list)) return code;
    return copy_list(list, mask, depth + 1, tree);
  }

  Code copy_list(ondemand::array list, const FieldMask& mask, std::size_t depth, Tree& tree) {
    tree.kind = Tree::Kind::list;
    for (auto found : list) {
      ondemand::value item;
      if (const Code code = found.get(item)) return code;
      if (const Code code = copy(item, mask, depth, tree.children.emplace_back())) return code;
    }
    return Code::SUCCESS;
  }

 private:
  Code copy_map(ondemand::value value, const FieldMask& mask, std::size_t depth, Tree& tree) {
    ondemand::object map;
    if (const Code code = value.get_object().get(map)) return code;
    tree.kind = Tree::Kind::map;
    for (auto found : map) {
      ondemand::field field;
      std::string_view key;
      if (const Code code = std::move(found).get(field)) return code;
      if (const Code code = field.unescaped_key().get(key)) return code;
      const auto part = std::ranges::find(mask.parts, key, &FieldMask::name);
      if (part == mask.parts.end() && !mask.parts.empty()) continue;
      Tree& child = tree.children.emplace_back();
      child.key = key;
      if (const Code code = copy(field.value(), mask.parts.empty() ? mask : *part, depth, child)) return code;
    }
    return Code::SUCCESS;
  }

  std::int64_t values_ = 0;
};

std::unexpected<Error> refuse(Code code) {
  if (code == Code::DEPTH_ERROR) return fail("JSON nested deeper than the limit of {} levels", kDeepestNesting);
  if (code == Code::CAPACITY) return fail("JSON with more than the limit of {} values", kMostValues);
  return fail("not valid JSON");
}

}  // namespace

Result<Tree> parse_json(std::string_view text, const FieldMask& mask) {
  // simdjson needs a padded copy. Inside a list, a lone scalar is a value like any other.
  std::string padded;
  padded.reserve(text.size() + 2 + simdjson::SIMDJSON_PADDING);
  padded.append("[").append(text).append("]").append(simdjson::SIMDJSON_PADDING, ' ');

  ondemand::parser parser;  // Not kept: its buffers are several times the largest text that it has read.
  ondemand::document document;
  ondemand::array list;
  Tree values;
  if (const Code code = parser.iterate(padded.data(), text.size() + 2, padded.size()).get(document))
    return refuse(code);
  if (const Code code = document.get_array().get(list)) return refuse(code);
  if (const Code code = Copier().copy_list(list, mask, 0, values)) return refuse(code);
  const bool more_follows = document.current_location().error() == Code::SUCCESS;
  if (more_follows || values.children.size() != 1) return refuse(Code::TAPE_ERROR);
  return std::move(values.children.front());
}

}  // namespace sublet
