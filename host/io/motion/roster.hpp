// The markers of a recording that shows several people or animals at once, each as a part of
// someone. What the files call these owners is only a hint, which geometry must confirm.
#pragma once

#include "host/io/motion/marker_register.hpp"

namespace recto {

struct Roster {
  static constexpr std::uint32_t no_owner = std::numeric_limits<std::uint32_t>::max();

  enum class Naming {
    named,
    by_place,  // In a frame's list.
    by_row     // Each row of the table is another, as where SLEAP has not tracked.
  };
  struct Owner {
    std::string name;
    Naming naming;
  };
  struct Role {
    std::uint32_t owner;
    std::uint32_t part;  // Without an owner, its place in `scenery`.
  };

  std::vector<Owner> owners;  // In natural order.
  std::vector<std::string> parts;
  std::vector<MarkerName> scenery;  // Markers that are nobody's.
  std::vector<Role> roles;          // For each of the register's numbers.
  bool are_objects = false;         // Of a table that gives them one name in all cameras.
  MarkerList by_name;               // Empty if the cameras have no name in common.

  // A table without a column for them may have its objects' names in those of its markers.
  [[nodiscard]] MarkerName with_owner(const MarkerName& name) const;
};

}  // namespace recto
