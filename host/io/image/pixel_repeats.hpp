// A deflate block that codes pixels as repeats of earlier ones, wherever that is shorter.
//
// The channels of a photo's residuals mostly move together. A code for single bytes cannot use
// that, but the same few pixels come again and again. A general compressor finds them by a search
// at every byte. This one asks, once a pixel, where its next one, two and three pixels were last
// seen, and then takes the cheapest path along the row.
#pragma once

#include <string_view>

#include "host/io/image/residual_deflate.hpp"

namespace recto {

// Returns the block's end; or null, having written nothing, if the first rows gain too little.
// There must be room for three bytes for each of the residuals'.
[[nodiscard]] char* put_block_of_repeats(std::string_view residuals, const ResidualRows& rows,
                                         char* start);

}  // namespace recto
