#pragma once

#include <string>
#include <string_view>

namespace recto {

[[nodiscard]] std::string base64(std::string_view bytes);

}  // namespace recto
