// A card is a process of its own, forked before main(). It maps the card's memory, which the host
// does not, and lacks the host's heap and stacks. So a stray access by either one faults.
#pragma once

#include "tests/simulator/grid.hpp"

namespace recto::simulator {

inline constexpr std::size_t arena_bytes = std::size_t{1} << 40;

// Address space that both processes share, with no page open at first.
[[nodiscard]] std::uint8_t* card_arena(int card);
[[nodiscard]] std::uint8_t* pinned_arena();

// The same memory as the card's arena, for the simulator's own copies and codecs.
[[nodiscard]] std::uint8_t* back_door(int card);

void set_access_of_kernels(int card, void* pages, std::size_t bytes, bool is_allowed);

[[nodiscard]] cudaError_t run_on_card(int card, const Grid& grid);

}  // namespace recto::simulator
