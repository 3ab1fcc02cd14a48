#include "pipeline/run/codec_trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <future>

#include "host/base/error.hpp"
#include "host/base/file.hpp"
#include "host/base/scratch_folder.hpp"
#include "pipeline/plan/card_codecs.hpp"

namespace recto {
namespace {

using Fault = std::optional<std::string>;

std::vector<Image> stored_planes(const std::filesystem::path& file) {
  const std::unique_ptr<PhotoReader> reader = open_photo(file);
  const PhotoInfo& info = reader->info();
  std::vector<Image> planes;
  if (info.chroma) {
    std::ranges::move(reader->read_planes(), std::back_inserter(planes));
  } else {
    planes.push_back(reader->read({0, 0, info.width, info.height}));
  }
  return planes;
}

// The samples change by some 40 levels from one to the next, so a slip of a fraction of one shows.
// They reach black and white, where an inverse DCT must clip.
Image trial_photo(int width, int height, int channels) {
  Image photo(width, height, {channels, 1});
  for (int y = 0; y < height; ++y) {
    for (int i = 0; i < channels * width; ++i) {
      const int x = i / channels, colour = i % channels;
      const double wave =
          std::sin(x * (0.5 - 0.1 * colour) + width) * std::cos(y * (0.3 + 0.1 * colour));
      photo.view().row(y)[i] = std::clamp(120 + int(150 * wave) + i * y % 17, 0, 255);
    }
  }
  return photo;
}

Fault compare_planes(std::span<const Image> found, std::span<const Image> expected, int tolerance) {
  const auto size_of = [](const Image& plane) { return std::pair(plane.width(), plane.height()); };
  if (!std::ranges::equal(found, expected, {}, size_of, size_of)) {
    return "a test image has the wrong size or sampling";
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (int at = 0; at < found[i].width() * found[i].height(); ++at) {
      const int x = at % found[i].width(), y = at / found[i].width();
      const int sample = *found[i].view().at(x, y), right = *expected[i].view().at(x, y);
      if (std::abs(sample - right) <= tolerance) continue;
      return fmt::format("sample ({}, {}) of a test image is {} and not {}", x, y, sample, right);
    }
  }
  return std::nullopt;
}

// No two sizes are alike, and each photo finds the last one's samples in the card's buffers.
Fault on_trial_photos(ImageKind kind, const std::filesystem::path& scratch,
                      const std::function<Fault(const std::filesystem::path&, ChromaStep)>& test) {
  const ScratchFolder folder(scratch);
  const std::filesystem::path file = folder.path() / "sample.jpg";
  int width = kind == ImageKind::even_size ? 202 : 203, height = width - 60;
  const int channels = kind == ImageKind::grey ? 1 : 3;
  for (const ChromaStep chroma : tested_samplings) {
    write_image(file, trial_photo(width -= 18, height -= 10, channels).view(),
                {.file_format = ImageFormat::jpeg, .chroma = chroma});
    try {
      if (Fault fault = test(file, chroma)) return fault;
    } catch (const DeviceError& error) {
      return error.what();
    }
  }
  return std::nullopt;
}

}  // namespace

Fault test_decoder(GpuBackend& gpu, GpuDecoder decoder, int tolerance,
                   const std::filesystem::path& scratch) {
  const auto test = [&](const std::filesystem::path& file, ChromaStep) -> Fault {
    std::vector<Image> found;
    const GpuBackend::Lease workspace = gpu.workspace();
    const std::optional<DecodedJpeg> jpeg = decode_file(*workspace, file, decoder);
    if (!jpeg) return "it finds a flaw in a sound test image";
    if (jpeg->decoder != decoder && jpeg->planes.size() > 1)
      return "it does not read a baseline JPEG";
    for (const ImageView& plane : jpeg->planes) {
      workspace->download(plane,
                          found.emplace_back(plane.width, plane.height, plane.format).view());
    }
    workspace->finish();
    return compare_planes(found, stored_planes(file), tolerance);
  };
  for (const ImageKind kind : {ImageKind::even_size, ImageKind::odd_size, ImageKind::grey}) {
    if (Fault fault = on_trial_photos(kind, scratch, test)) return fault;
  }
  return std::nullopt;
}

Fault test_encoder(GpuBackend& gpu, ImageKind kind, const std::filesystem::path& scratch) {
  return on_trial_photos(kind, scratch, [&](const auto& file, ChromaStep chroma) -> Fault {
    const std::vector<Image> expected = stored_planes(file);
    const GpuBackend::Lease workspace = gpu.workspace();
    std::vector<ImageView> planes;
    for (const Image& plane : expected) planes.push_back(workspace->upload(plane.view()));
    write_file(file, workspace->encode(planes, chroma, 100));
    try {
      constexpr int rounding_there_and_back = 4;
      return compare_planes(stored_planes(file), expected, rounding_there_and_back);
    } catch (const Error& error) {
      return "a test image cannot be read: " + error.problem();
    }
  });
}

double photos_a_second(GpuBackend& gpu, GpuDecoder decoder, const std::filesystem::path& photo,
                       int threads, double seconds) {
  const auto elapsed = [started = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  };
  const auto decode_for_a_while = [&] {
    int count = 0;
    do {
      const GpuBackend::Lease workspace = gpu.workspace();
      const std::optional<DecodedJpeg> jpeg = decode_file(*workspace, photo, decoder);
      workspace->finish();
      if (!jpeg || jpeg->decoder != decoder) return 0;
      ++count;
    } while (elapsed() < seconds);
    return count;
  };
  std::vector<std::future<int>> running(threads);
  for (auto& thread : running) thread = std::async(std::launch::async, decode_for_a_while);
  int count = 0;
  for (auto& thread : running) count += thread.get();
  return count / elapsed();
}

}  // namespace recto
