#pragma once

#include <string>
#include <string_view>

namespace recto {

// As a zlib stream, at libdeflate's quickest level.
[[nodiscard]] std::string deflated(std::string_view bytes);

}  // namespace recto
