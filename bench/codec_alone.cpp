// The ceiling of the standard photo job: libjpeg-turbo decodes and encodes, on every core, with
// nothing in between.
//
//   bench_codec_alone OUTPUT_FOLDER PHOTO.jpg...
#include <tbb/parallel_for_each.h>

#include <cstdio>
#include <stdexcept>

#include "examples/plain_jpeg.hpp"
#include "host/base/file.hpp"

int main(int count, char** arguments) try {
  using namespace recto;
  if (count < 3) throw std::invalid_argument("give OUTPUT_FOLDER PHOTO.jpg...");
  tbb::parallel_for_each(arguments + 2, arguments + count, [&](const std::filesystem::path& photo) {
    write_file(arguments[1] / photo.filename(), transcode_plainly(read_file(photo), 92));
  });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
