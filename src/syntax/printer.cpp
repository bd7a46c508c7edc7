#include "syntax/printer.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/text.h"
#include "syntax/scalars.h"
#include "syntax/source_text.h"

namespace sublet {
namespace {

using Json = nlohmann::ordered_json;
using Kind = Tree::Kind;

Json convert(const Tree& tree) {
  Json json = tree.kind == Kind::list ? Json::array() : Json::object();
  switch (tree.kind) {
    case Kind::null: return nullptr;
    case Kind::boolean: return tree.is_true();
    case Kind::number: return tree.integer() ? Json(*tree.integer()) : Json(parse_real(tree.text).value_or(0));
    case Kind::string: return tree.text;
    case Kind::list:
      for (const Tree& child : tree.children) json.push_back(convert(child));
      break;
    case Kind::map:
      for (const Tree& child : tree.children) json[child.key] = convert(child);
      break;
  }
  return json;
}

// Only ASCII goes out, so that no text can drive a terminal.
std::string dump(const Tree& tree, int indent) {
  return convert(tree).dump(indent, ' ', true, Json::error_handler_t::replace);
}

enum class Style { quoted, plain };

std::string on_one_line(const Tree& tree, Style style) {
  if (tree.kind == Kind::list) {
    return '[' + join(tree.children, ", ", [&](const Tree& item) { return on_one_line(item, style); }) + ']';
  }
  if (style == Style::plain && tree.kind == Kind::string && needs_no_quotes(tree.text)) return tree.text;
  // As JSON, which leaves no doubt about its type, but with escapes that YAML takes.
  return join_surrogate_pairs(dump(tree, -1));
}

std::string yaml_block(const Tree& tree, Style style, const std::string& indent = "", bool line_is_started = false) {
  const bool in_list = tree.kind == Kind::list;
  std::string out;
  for (const Tree& child : tree.children) {
    if (!std::exchange(line_is_started, false)) out += indent;
    out += in_list ? "-" : on_one_line(child.key, Style::plain) + ':';
    const bool is_flat_list = child.kind == Kind::list && std::ranges::all_of(child.children, &Tree::is_scalar);
    if (child.children.empty() || (style == Style::plain && is_flat_list)) {
      out += ' ' + on_one_line(child, style) + '\n';
    } else {
      out += (in_list ? ' ' : '\n') + yaml_block(child, style, indent + "  ", in_list);
    }
  }
  return out;
}

}  // namespace

std::string to_json(const Tree& tree) { return dump(tree, 2) + '\n'; }

std::string to_json_line(const Tree& tree) { return dump(tree, -1) + '\n'; }

std::string to_yaml(const Tree& tree) {
  return tree.children.empty() ? to_json_line(tree) : yaml_block(tree, Style::quoted);
}

std::string to_manifest(const Tree& object) { return yaml_block(object, Style::plain); }

// YAML ends a line at some characters beyond ASCII too, and refuses others.
std::string to_yaml_comment(std::string_view text) {
  std::string line = "# ";
  for (const char byte : text) {
    line +=
        byte >= ' ' && byte <= '~' ? std::string(1, byte) : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return line + '\n';
}

}  // namespace sublet
