#pragma once

#include <string>

#include "host/base/error.hpp"

namespace recto::test {

// The whole message of the Error that `action` throws, for matching with HasSubstr.
template <typename Action>
std::string error_of(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace recto::test
