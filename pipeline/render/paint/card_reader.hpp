#pragma once

#include <memory>

#include "pipeline/plan/card_codecs.hpp"

namespace recto {

// A reader whose pixels a GPU has decoded, and holds until they are read. Where the card leaves the
// photo to the CPU, `on_cpu` itself comes back. Either way, the photo is counted.
[[nodiscard]] std::unique_ptr<PhotoReader> prefer_card(std::unique_ptr<PhotoReader> on_cpu,
                                                       const std::filesystem::path& photo,
                                                       CardCodecs* card, CodecCounts& counts);

}  // namespace recto
