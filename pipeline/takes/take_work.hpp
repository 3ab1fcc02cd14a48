#pragma once

#include <memory>

#include "pipeline/plan/work.hpp"
#include "pipeline/takes/take.hpp"

namespace recto {

// Reads the take, looks for its faults, labels its dots if need be, measures its noise on a sample,
// and then triangulates, finishes and writes it chunk by chunk.
[[nodiscard]] std::unique_ptr<Work> make_take_work(std::shared_ptr<const Take> take);

// As many as the run allows.
[[nodiscard]] int take_threads();

}  // namespace recto
