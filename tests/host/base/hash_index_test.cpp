#include "host/base/hash_index.hpp"

#include <gmock/gmock.h>

namespace recto::test {
namespace {

TEST(HashIndex, GivesEachNumberOfAKeyOnceAndInOrder) {
  HashIndex index;
  for (const int number : {7, 2, 7}) index.add("wall", number);
  index.add("pier", 5);
  index.sort();

  EXPECT_THAT(index.candidates("wall"), testing::ElementsAre(2, 7));
  EXPECT_THAT(index.candidates("roof"), testing::IsEmpty());
}

TEST(FirstAlike, TellsApartKeysThatShareAHash) {
  // Among so many keys, about five pairs share their 32 bits.
  constexpr std::size_t distinct = 200'000;
  const std::vector<std::uint32_t> first =
      first_alike(distinct + 100, [](std::size_t i) { return std::to_string(i % distinct); });

  std::size_t wrong = 0;
  for (std::size_t i = 0; i < first.size(); ++i) wrong += first[i] == i % distinct ? 0 : 1;
  EXPECT_EQ(wrong, 0U);
}

}  // namespace
}  // namespace recto::test
