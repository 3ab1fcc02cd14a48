#pragma once

#include "host/io/image/image_settings.hpp"
#include "pipeline/job/job.hpp"

namespace recto {

[[nodiscard]] ImageSettings read_image_settings(const Job& job);

}  // namespace recto
