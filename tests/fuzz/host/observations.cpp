// HDF5's own structure is left out: its library parses that, and not we.
#include "host/io/motion/marker_register.hpp"
#include "host/io/motion/pickle.hpp"
#include "tests/fuzz/harness.hpp"

namespace recto::fuzz {

bool observations(std::string_view bytes) {
  if (unpickle_tuples(bytes)) return true;
  const bool is_openpose = bytes.starts_with('{');
  const auto file = saved_as(is_openpose ? "cam1_0_keypoints.json" : "tracks.csv", bytes);
  ObservationSource source{.path = file, .camera = 0};
  if (is_openpose) source.files = {file};
  const ObservationOptions options{.cameras = {"cam1", "cam2"},
                                   .block_bytes = 128,
                                   .allows_unlabelled = true,
                                   .markers_without_header = 2};
  static_cast<void>(looks_like_observations(file));
  accepts([&] { return cameras_named_in(source, {}); });
  accepts([&] { return pixel_convention_of(source, options.markers_without_header); });
  return accepts([&] {
    MarkerRegister markers({&source, 1});
    read_observations({&source, 1}, options, [&](ObservationBlock& block) {
      for (const Observation& seen : block.observations) {
        require(seen.marker < block.markers.size() && seen.camera < options.cameras.size() &&
                    block.frames.contains(seen.frame),
                "an observation has a marker, a camera and a frame");
      }
      markers.renumber(block);
    });
    std::vector<std::string> warnings;
    return markers.list(warnings);
  });
}

}  // namespace recto::fuzz
