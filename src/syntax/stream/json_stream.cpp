#include "syntax/stream/json_stream.h"

#include "base/text.h"
#include "syntax/stream/value_scan.h"

namespace sublet {
namespace {

// Finds where values begin and end, and leaves their insides to the parser.
class Splitter {
 public:
  Splitter(std::string start, TextStream* rest, std::string_view file)
      : text_(std::move(start)), rest_(rest), file_(printable(file)) {}

  // The next character that is not white space, or 0 at the end.
  char peek() {
    for (;; ++at_) {
      if (at_ == text_.size() && !refill()) return 0;
      const char letter = text_[at_];
      if (letter == '\n') ++line_;
      if (!std::string_view(" \n\r\t").contains(letter)) return letter != 0 ? letter : '?';
    }
  }

  bool take(char letter) {
    const bool is_there = peek() == letter;
    if (is_there) ++at_;
    return is_there;
  }

  Result<> expect(char letter) {
    if (take(letter)) return {};
    return refuse(peek() == 0 ? kCutShort : fmt::format("not valid JSON: expected \"{}\"", letter));
  }

  Result<> skip_comment_or_separator() {
    if (!take('#')) {
      for (const char dash : std::string_view("---")) RETURN_IF_FAILED(expect(dash));
      return {};
    }
    while ((at_ < text_.size() || refill()) && text_[at_] != '\n') ++at_;
    return {};
  }

  // It lasts until the next call.
  Result<std::string_view> value() {
    peek();
    ValueScan scan;
    while (!scan.advance(std::string_view(text_).substr(at_))) {
      if (std::cmp_greater(scan.length, kLargestPiece.count)) {
        return refuse(fmt::format("one object is larger than the limit of {}", kLargestPiece));
      }
      if (!refill()) return refuse(kCutShort);
    }
    line_ += scan.lines;
    return std::string_view(text_).substr(std::exchange(at_, at_ + scan.length), scan.length);
  }

  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }

  [[nodiscard]] std::unexpected<Error> refuse(std::string_view why, int line = 0) const {
    return fail("{}:{}: {}", file_, line > 0 ? line : line_, failure_ ? failure_->message : why);
  }

 private:
  static constexpr const char* kCutShort = "the JSON is cut short";

  bool refill() {
    if (rest_ == nullptr) return false;
    text_.erase(0, std::exchange(at_, 0));
    for (const std::size_t before = text_.size(); text_.size() == before;) {
      const Result<bool> more = rest_->extend(text_);
      if (!more) failure_ = more.error();
      if (!more.value_or(false)) return false;
    }
    return true;
  }

  std::string text_;
  TextStream* rest_;
  std::string file_;
  std::size_t at_ = 0;
  int line_ = 1;
  std::optional<Error> failure_;
};

Result<Tree> parse_piece(const Splitter& splitter, std::string_view text, const FieldMask& mask, int line) {
  auto tree = parse_json(text, mask);
  if (!tree) return splitter.refuse(fmt::format("the object that starts here is {}", tree.error().message), line);
  tree->position = {line, 1};
  return tree;
}

Result<> take_items(Splitter& splitter, const Tree& list, const FieldMask& mask, const PieceTaker& take) {
  if (splitter.take(']')) return {};
  do {
    splitter.peek();
    const int line = splitter.line();
    ASSIGN_OR_RETURN(const auto text, splitter.value());
    ASSIGN_OR_RETURN(const auto item, parse_piece(splitter, text, mask, line));
    take(item, &list);
  } while (splitter.take(','));
  return splitter.expect(']');
}

Result<> take_document(Splitter& splitter, const FieldMask& mask, const PieceTaker& take) {
  const int line = splitter.line();
  RETURN_IF_FAILED(splitter.expect('{'));
  std::string fields;  // All but its items.
  const auto parse_fields = [&] { return parse_piece(splitter, '{' + fields + '}', mask, line); };
  for (bool has_more = splitter.peek() != '}'; has_more; has_more = splitter.take(',')) {
    ASSIGN_OR_RETURN(const auto found, splitter.value());
    const std::string key(found);
    RETURN_IF_FAILED(splitter.expect(':'));
    if (key == R"("items")" && splitter.take('[')) {
      ASSIGN_OR_RETURN(const auto list, parse_fields());
      RETURN_IF_FAILED(take_items(splitter, list, mask, take));
      continue;
    }
    ASSIGN_OR_RETURN(const auto value, splitter.value());
    fields.append(fields.empty() ? "" : ",").append(key).append(":").append(value);
    if (std::ssize(fields) > kLargestPiece.count) {
      return splitter.refuse(fmt::format("one object is larger than the limit of {}", kLargestPiece), line);
    }
  }
  RETURN_IF_FAILED(splitter.expect('}'));
  ASSIGN_OR_RETURN(const auto document, parse_fields());
  take(document, nullptr);
  return {};
}

}  // namespace

Result<> stream_json(std::string start, TextStream* rest, std::string_view file, const FieldMask& mask,
                     const PieceTaker& take) {
  Splitter splitter(std::move(start), rest, file);
  while (splitter.peek() != 0) {
    // Joining files leaves byte order marks between them.
    if (splitter.take('\xef') && splitter.take('\xbb') && splitter.take('\xbf')) continue;
    if (splitter.peek() == '#' || splitter.peek() == '-') {
      RETURN_IF_FAILED(splitter.skip_comment_or_separator());
      continue;
    }
    RETURN_IF_FAILED(take_document(splitter, mask, take));
  }
  if (splitter.failure()) return splitter.refuse("");
  return {};
}

}  // namespace sublet
