// Fills, filters and writes the points of markers that have their final names.
#pragma once

#include "pipeline/takes/tracks/take_writer.hpp"

namespace recto {

[[nodiscard]] std::unique_ptr<TakeWriter> open_file_writer(const Take& take,
                                                           const TakeContent& content,
                                                           const TakeBudget& budget,
                                                           WorkContext& context, bool writes);

}  // namespace recto
