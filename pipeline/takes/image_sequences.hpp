// Images of bright markers, in a folder for each camera.
#pragma once

#include <string>
#include <vector>

#include "host/base/fingerprint.hpp"
#include "host/io/image/photo_reader.hpp"
#include "host/io/motion/observations.hpp"
#include "pipeline/job/take_settings.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

struct ImageSequences {
  std::vector<ObservationSource> folders;  // Each with its images, in natural order.
  // For each folder, images without markers. Empty where the job names none.
  std::vector<std::vector<std::filesystem::path>> backgrounds;
  DotLimits limits;
  bool masks_fixed = true;        // Without backgrounds, whatever never moves in a sequence.
  std::optional<double> rate_hz;  // That videos state.

  [[nodiscard]] std::vector<std::string> cameras() const;  // The folders' names.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  // Throws for a file that cannot be opened.
  void add_to(Fingerprint& fingerprint) const;
  [[nodiscard]] Cost cost(int threads) const;
};

// What most of the first few readable images are like, so that a damaged one does not decide.
[[nodiscard]] std::optional<PhotoInfo> usual_image(std::span<const std::filesystem::path> images);

[[nodiscard]] std::string left_out_warning(const std::filesystem::path& image,
                                           const std::string& problem);

[[nodiscard]] ImageSequences find_image_sequences(const StatedNames& patterns,
                                                  const DotSettings& dots);

}  // namespace recto
