#pragma once

#include <string>

namespace recto {

// One of `count` shares of a plan. The default is the whole plan.
struct Shard {
  int index = 0, count = 1;

  bool is_whole() const { return count == 1; }

  // Tells apart the files that shards keep in one output folder.
  std::string label() const {
    return is_whole() ? "all" : std::to_string(index + 1) + "-of-" + std::to_string(count);
  }
};

inline constexpr int most_shards = 100'000;

}  // namespace recto
