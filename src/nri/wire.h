#pragma once

#include <string>
#include <vector>

#include "base/error.h"

// NRI's socket carries two byte streams in frames, and each of those carries ttrpc messages.
namespace sublet::nri {

enum class Channel : std::uint8_t {
  plugin = 1,   // The runtime calls us.
  runtime = 2,  // We call it.
};

struct Message {
  Channel channel = Channel::plugin;
  std::uint32_t stream = 0;
  bool is_request = false;
  std::string body;

  friend bool operator==(const Message&, const Message&) = default;
};

inline constexpr std::size_t kLargestMessage = 4 << 20;

std::string encode(const Message& message);

class Decoder {
 public:
  // The messages that these bytes complete. After an error the connection is of no more use.
  Result<std::vector<Message>> take(std::string_view bytes);

 private:
  std::string frames_;
  std::string streams_[2];
};

}  // namespace sublet::nri
