#include "cli/machine.hpp"

#include <fmt/core.h>
#include <jconfig.h>
#include <libdeflate.h>
#include <png.h>
#include <tbb/info.h>
#include <tbb/version.h>
#include <tiffio.h>
#include <unistd.h>

#include <fstream>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "pipeline/plan/version.hpp"
#include "pipeline/run/admission.hpp"

namespace recto {
namespace {

std::string processor_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

std::string jpeg_version() {
  constexpr int number = LIBJPEG_TURBO_VERSION_NUMBER;
  return fmt::format("{}.{}.{}", number / 1'000'000, number / 1000 % 1000, number % 1000);
}

std::string tiff_version() {
  const std::string banner = TIFFGetVersion();
  const std::string first_line = banner.substr(0, banner.find('\n'));
  return first_line.substr(first_line.rfind(' ') + 1);
}

std::string driver_version(const GpuSurvey& survey) {
  std::string version = "unknown";
  std::ifstream("/sys/module/nvidia/version") >> version;
  return fmt::format("{}, for CUDA {}.{}", version, survey.driver_version / 1000,
                     survey.driver_version % 1000 / 10);
}

std::string gpu_codec_version() {
  try {
    return nvjpeg_version();
  } catch (const DeviceError& error) {
    return std::string("none: ") + error.what();
  }
}

}  // namespace

std::vector<std::pair<std::string, std::string>> describe_machine() {
  std::vector<std::pair<std::string, std::string>> facts{
      {"recto", version()},
      {"processor", fmt::format("{}, {} threads, {}", processor_name(),
                                tbb::info::default_concurrency(), instruction_sets().front())},
      {"memory", in_bytes(double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE)))}};
  const GpuSurvey survey = find_gpus();
  if (survey.gpus.empty()) facts.emplace_back("gpu", "none: " + survey.why_none);
  for (const Gpu& gpu : survey.gpus) {
    facts.emplace_back(fmt::format("cuda:{}", gpu.index),
                       fmt::format("{}, {}, sm_{}", gpu.name, in_bytes(double(gpu.memory_bytes)),
                                   gpu.compute_capability));
  }
  if (!survey.gpus.empty()) facts.emplace_back("driver", driver_version(survey));
  facts.emplace_back("gpu codec", gpu_codec_version());
  facts.emplace_back("codecs", fmt::format("libjpeg-turbo {}, libpng {}, libtiff {}, libdeflate {}",
                                           jpeg_version(), png_get_libpng_ver(nullptr),
                                           tiff_version(), LIBDEFLATE_VERSION_STRING));
  facts.emplace_back("threads", fmt::format("oneTBB {}", TBB_runtime_version()));
  return facts;
}

}  // namespace recto
