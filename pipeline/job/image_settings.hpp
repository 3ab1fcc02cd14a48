#pragma once

#include "host/io/image/image_settings.hpp"
#include "pipeline/job/job_header.hpp"

namespace recto {

[[nodiscard]] ImageSettings read_image_settings(const JobTable& root, const JobHeader& job);

}  // namespace recto
