#pragma once

#include <memory>

#include "pipeline/plan/work.hpp"
#include "pipeline/takes/take.hpp"
#include "pipeline/takes/take_cameras.hpp"

namespace recto {

// Reads the take, looks for its faults, labels its dots if need be, measures its noise on a sample,
// and then triangulates, finishes and writes it chunk by chunk. `checked` is null unless an earlier
// item solves its cameras.
[[nodiscard]] std::unique_ptr<Work> make_take_work(Take take, CheckedCameras checked);

// As many as the run allows.
[[nodiscard]] int take_threads();

}  // namespace recto
