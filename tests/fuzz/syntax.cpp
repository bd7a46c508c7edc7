// Targets for YAML and JSON themselves.
#include <sys/socket.h>

#include <algorithm>

#include "base/fd.h"
#include "base/file.h"
#include "harness.h"
#include "syntax/parser.h"
#include "syntax/printer.h"
#include "syntax/stream/json_stream.h"
#include "targets.h"

namespace sublet::fuzz {
namespace {

// YAML takes a key of at most 1024 characters, which escapes can make of these.
bool has_long_key(const Tree& tree) {
  return tree.key.size() > 150 || std::ranges::any_of(tree.children, has_long_key);
}

void check_printers(const Tree& tree) {
  const std::string json = to_json_line(tree);
  require_printable(json);
  require_same(to_json_line(must(parse_json(json))), json, "JSON reads back");
  if (tree.kind != Tree::Kind::map || tree.children.empty() || has_long_key(tree)) return;
  for (const std::string& text : {to_json(tree), to_yaml(tree), to_manifest(tree)}) {
    require_printable(text);
    require_same(to_json_line(must(parse_document(text, "printed"))), json, "what is printed reads back");
  }
}

// All that a stream gives, or only that it is refused: how much comes before a fault depends on the reads.
template <class Reader>
std::string outcome_of(const Reader& read) {
  std::string taken;
  const Result<> ended = read([&](const Tree& piece, const Tree* list) {
    taken += fmt::format("{} {} {}", piece.position.line, list != nullptr, to_json_line(piece));
  });
  return accepted(ended) ? taken : "refused";
}

std::string stream_yaml(std::vector<std::string_view> pieces) {
  std::size_t next = 0;
  const auto read = [&](std::span<char> buffer) -> Result<std::size_t> {
    while (next < pieces.size() && pieces[next].empty()) ++next;
    if (next == pieces.size()) return 0;
    const std::size_t count = pieces[next].copy(buffer.data(), buffer.size());
    pieces[next].remove_prefix(count);
    return count;
  };
  return outcome_of([&](const PieceTaker& take) { return stream_documents(read, "input", take); });
}

// Each piece is a packet, and so one read.
std::string stream_json(const std::vector<std::string_view>& pieces) {
  int ends[2];
  require(::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends) == 0, "there is a pair of sockets");
  const Fd reader(ends[0]);
  for (const Fd writer(ends[1]); const std::string_view piece : pieces) must(write_all(writer.get(), piece));
  TextStream text(reader.get());
  return outcome_of([&](const PieceTaker& take) { return stream_json("", &text, "input", {}, take); });
}

}  // namespace

void fuzz_yaml(std::string_view input) {
  if (const auto documents = parse_documents(input, "input"); accepted(documents)) {
    std::ranges::for_each(*documents, check_printers);
  }
  require_same(stream_yaml(pieces_of(input)), stream_yaml({input}), "YAML in pieces is as the whole");
}

void fuzz_json(std::string_view input) {
  const std::string whole = stream_json({input});
  require_same(stream_json(pieces_of(input)), whole, "JSON in pieces is as the whole");
  const auto tree = parse_json(input);
  const auto masked = parse_json(input, {"", {{"kind"}, {"items", {{"metadata", {{"name"}}}}}}});
  require(accepted(masked) || !accepted(tree), "a mask refuses nothing more");
  if (!tree) return;
  require(tree->kind != Tree::Kind::map || whole != "refused", "a sound object can be streamed");
  require_same(to_json_line((*masked)["kind"]), to_json_line((*tree)["kind"]), "a mask keeps what it names");
  require_same(to_json_line(must(parse_json(to_json(*tree)))), to_json_line(*tree), "JSON reads back");
}

}  // namespace sublet::fuzz
