#include "base/error.h"

#include <system_error>

namespace sublet {

Error errno_error(int code) { return {std::generic_category().message(code), code}; }

}  // namespace sublet
