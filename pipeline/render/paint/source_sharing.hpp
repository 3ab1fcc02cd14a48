// Items that run side by side, such as a mesh's texture and a view of it, load each photo once.
//
// Each item still counts all of its sources against its own memory, and nothing is kept once the
// last of them has ended.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "pipeline/render/paint/source_loading.hpp"

namespace recto {

// Gives load(i) for each key, on at most `workers` threads, or else what another caller in this run
// holds under that key. A source without a key is the caller's own; the others must not be changed.
[[nodiscard]] LoadedSources load_or_share(std::span<const std::optional<std::uint64_t>> keys,
                                          int workers,
                                          const std::function<LoadedSource(int)>& load);

}  // namespace recto
