// Lets a range-for go over a list whose operator[] makes each value anew.
#pragma once

#include <cstddef>

namespace recto {

template <typename List>
struct IndexIterator {
  const List* list;
  std::size_t index;

  auto operator*() const { return (*list)[index]; }
  IndexIterator& operator++() {
    ++index;
    return *this;
  }
  bool operator==(const IndexIterator&) const = default;
};

}  // namespace recto
