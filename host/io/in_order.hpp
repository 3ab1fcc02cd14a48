// Parsing or encoding a file's pieces in parallel, with few of them alive at a time.
//
// These neither take up their caller's other tasks nor end early when its task group is cancelled.
// Of several failures the first in the file is thrown, so that it is the same on every run.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace recto {

using Delivery = std::function<void()>;
using PieceWork = std::function<Delivery()>;

// Calls `next` until it gives no work. The work runs in parallel, and its deliveries in order.
void work_in_order(int most_alive, const std::function<PieceWork()>& next);

void encode_in_order(std::int64_t count, const std::function<std::string(std::int64_t)>& encode,
                     const std::function<void(const std::string&)>& store);

}  // namespace recto
