#include "host/base/parallel.hpp"

#include <gmock/gmock.h>

#include <stdexcept>
#include <string>

namespace recto::test {
namespace {

TEST(Parallel, ThrowsTheFailureOfTheLowestIndex) {
  const auto fail_from_400 = [](int index) {
    if (index >= 400) throw std::runtime_error(std::to_string(index));
  };
  for (int round = 0; round < 50; ++round) {
    EXPECT_THAT([&] { for_each_in_parallel(1000, fail_from_400); },
                testing::ThrowsMessage<std::runtime_error>(testing::StrEq("400")));
  }
}

}  // namespace
}  // namespace recto::test
