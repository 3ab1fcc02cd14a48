#include "pipeline/run/devices.hpp"

#include <fmt/core.h>
#include <tbb/info.h>

#include <algorithm>
#include <charconv>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "pipeline/plan/trace.hpp"

namespace recto {
namespace {

std::vector<Gpu> chosen_gpus(Devices& devices) {
  const DeviceChoice& choice = devices.choice;
  GpuSurvey survey = find_gpus();
  if (survey.gpus.empty() && choice.kind == DeviceChoice::Kind::cuda) {
    throw Error("there is no GPU for --device cuda: " + survey.why_none,
                "Use --device cpu or --device auto. `recto doctor` lists what it finds.");
  }
  if (choice.kind == DeviceChoice::Kind::automatic) {
    // One multiprocessor does the work of several cores, but a small card is no match for a server.
    int multiprocessors = 0;
    for (const Gpu& gpu : survey.gpus) multiprocessors += gpu.multiprocessors;
    if (multiprocessors >= devices.threads) return survey.gpus;
    devices.reason = survey.gpus.empty() ? "there is no GPU: " + survey.why_none
                                         : fmt::format("the GPU's {} would not outrun {}",
                                                       counted(multiprocessors, "multiprocessor"),
                                                       counted(devices.threads, "thread"));
    return {};
  }
  if (!choice.gpu) return survey.gpus;
  std::erase_if(survey.gpus, [&](const Gpu& gpu) { return gpu.index != *choice.gpu; });
  if (survey.gpus.empty()) {
    throw Error(fmt::format("there is no GPU number {}", *choice.gpu),
                "They are counted from 0, and `recto doctor` lists them.");
  }
  return survey.gpus;
}

std::unique_ptr<GpuBackend> tested_backend(const Gpu& gpu, const DeviceChoice& choice) {
  std::unique_ptr<GpuBackend> backend = make_cuda_backend(gpu);
  if (const auto fault = self_test(*backend)) throw DeviceError(*fault);
  if (choice.kind == DeviceChoice::Kind::cuda && choice.decoder == GpuDecoder::hardware &&
      !backend->has_hardware_decoder()) {
    throw Error(fmt::format("GPU {} ({}) has no hardware JPEG decoder{}", gpu.index, gpu.name,
                            has_nvjpeg() ? "" : " without nvJPEG"),
                "Use --gpu-decoder auto or --gpu-decoder kernels.");
  }
  return backend;
}

std::optional<GpuDecoder> parse_decoder(const std::string& text) {
  if (text == "auto") return std::nullopt;
  if (text == "kernels") return GpuDecoder::kernels;
  if (text == "hardware") return GpuDecoder::hardware;
  throw Error(fmt::format("unknown GPU decoder \"{}\"", text), "Use auto, kernels or hardware.");
}

DeviceChoice parse_device_name(const std::string& text) {
  if (text == "auto") return {};
  if (text == "cpu") return {DeviceChoice::Kind::cpu};
  if (text == "cuda") return {DeviceChoice::Kind::cuda};
  if (text.starts_with("cuda:")) {
    int index = -1;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data() + 5, end, index).ptr == end && index >= 0) {
      return {DeviceChoice::Kind::cuda, index};
    }
  }
  throw Error(fmt::format("unknown device \"{}\"", text), "Use auto, cpu, cuda or cuda:N.");
}

}  // namespace

DeviceChoice parse_device(const std::string& text, const std::string& decoder) {
  DeviceChoice choice = parse_device_name(text);
  choice.decoder = parse_decoder(decoder);
  return choice;
}

std::string Devices::description() const {
  std::vector<std::string> names;
  for (const Card& card : cards) names.push_back(card.backend->name());
  return names.empty() ? cpu->name() : list_in_words(names);
}

Devices open_devices(const DeviceChoice& choice, int threads) {
  Devices devices{choice, threads > 0 ? threads : tbb::info::default_concurrency(),
                  make_cpu_backend()};
  if (choice.kind == DeviceChoice::Kind::cuda) open_gpus(devices);
  return devices;
}

void open_gpus(Devices& devices) {
  const TraceSpan span("start GPUs");
  const std::vector<Gpu> gpus = chosen_gpus(devices);
  for (const Gpu& gpu : gpus) {
    // A thread sleeps while its photo is on the card, so there are more of them than cores.
    const int threads = std::clamp(2 * devices.threads / int(gpus.size()), 2, 24);
    try {
      devices.cards.push_back(
          {tested_backend(gpu, devices.choice), threads, std::size_t(gpu.multiprocessors)});
    } catch (const DeviceError& error) {
      const std::string problem =
          fmt::format("GPU {} ({}) failed its self-test: {}", gpu.index, gpu.name, error.what());
      if (devices.choice.kind == DeviceChoice::Kind::cuda) {
        throw Error(problem, "Check the card and its driver, or use --device cpu.");
      }
      devices.warnings.push_back(problem + ". It is not used.");
    }
  }
  if (devices.cards.empty() && !gpus.empty()) devices.reason = "no GPU passed its self-test";
}

}  // namespace recto
