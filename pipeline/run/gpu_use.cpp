#include "pipeline/run/gpu_use.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/run/admission.hpp"
#include "pipeline/run/codec_trial.hpp"

namespace recto {
namespace {

// To load the driver and nvJPEG, make a context, pin memory and pass the tests.
constexpr double gpu_start_seconds = 1.5;
// Of the host's memory, beside the driver's own and the items'.
constexpr std::uint64_t gpu_start_bytes = 1'000'000'000, staging_bytes = 16 << 20;
// On the card, for a batch of texels or of markers.
constexpr std::uint64_t batch_bytes = 32 << 20;
// Starting the hardware decoder takes longer than the kernels need for fewer.
constexpr std::size_t least_photos_to_share = 32;

struct GpuDemand {
  GpuDemand(const Plan& plan, std::span<const std::size_t> indices)
      : planned(plan.items), items(indices) {
    for (const std::size_t index : indices) {
      const PlannedItem item = planned.brief(index);
      saved_seconds += item.cost.gpu.saved_seconds;
      gaining += item.cost.gpu.saved_seconds > 0 ? 1 : 0;
      photos += item.cost.gpu.photos;
      encodes |= item.cost.gpu.encodes;
      largest_peak_bytes = std::max(largest_peak_bytes, item.cost.peak_bytes);
    }
  }

  const ItemList& planned;
  std::span<const std::size_t> items;
  double saved_seconds = 0;
  std::size_t gaining = 0, photos = 0;
  bool encodes = false;
  std::uint64_t largest_peak_bytes = 0;
};

// It is known without asking the driver, which alone may take a second.
std::optional<std::string> why_gpus_cannot_pay(const GpuDemand& demand, int threads,
                                               std::uint64_t memory_bytes) {
  if (demand.items.empty()) return "there is nothing to make";
  if (demand.gaining == 0) {
    return "results are made on a GPU only from baseline JPEGs, where it spares more than its "
           "copies cost";
  }
  if (const double saved = demand.saved_seconds / threads; saved < gpu_start_seconds) {
    return fmt::format("a GPU would spare about {:.1f} s, and takes about {} s to start", saved,
                       gpu_start_seconds);
  }
  if (memory_bytes < gpu_start_bytes) {
    return fmt::format("a GPU needs {} of the host's memory, and {} is left",
                       in_bytes(gpu_start_bytes), in_bytes(double(memory_bytes)));
  }
  return std::nullopt;
}

// Once the cards' sizes and codecs are known.
void note_work_left_to_cpu(Devices& devices, const GpuDemand& demand) {
  const auto left = std::ranges::count_if(demand.items, [&](std::size_t item) {
    return card_for(devices, demand.planned.brief(item)) == nullptr;
  });
  if (left == std::ssize(demand.items)) {
    devices.cards.clear();
    devices.reason = "the GPU cannot decode these photos, or has too little memory for them";
  } else if (left > 0) {
    devices.reason =
        fmt::format("the CPU makes {} that would gain nothing from a GPU", counted(left, "item"));
  }
}

// A thread keeps the buffers of the largest item that it has made, on the card and on the host.
void count_threads(Card& card, const Gpu& gpu, const GpuDemand& demand, std::uint64_t spare_bytes) {
  const std::uint64_t room = CardCodecs::room_on(gpu);
  std::uint64_t on_card = 0, on_host = staging_bytes;
  for (const std::size_t item : demand.items) {
    const GpuCost cost = demand.planned.brief(item).cost.gpu;
    if (cost.card_bytes > room) continue;
    on_card = std::max(on_card, cost.card_bytes);
    on_host = std::max(on_host, staging_bytes + cost.host_bytes);
  }
  card.threads = int(std::clamp<std::uint64_t>(
      std::min(room / (on_card + batch_bytes), spare_bytes / on_host), 1, card.threads));
  card.host_bytes = std::min(card.threads * on_host, spare_bytes);
}

// By the two decoders' speeds on the job's own first photo.
double measured_hardware_share(GpuBackend& gpu, int threads, const GpuDemand& demand) {
  const auto item = std::ranges::find_if(demand.items, [&](std::size_t candidate) {
    const GpuCost cost = demand.planned.brief(candidate).cost.gpu;
    return cost.photos > 0 && cost.card_bytes <= CardCodecs::room_on(gpu.gpu());
  });
  if (item == demand.items.end()) return 0;
  const std::filesystem::path photo = demand.planned[*item].start()->photo();
  const auto rate = [&](GpuDecoder decoder, double seconds) {
    return photos_a_second(gpu, decoder, photo, std::min(threads, 4), seconds);
  };
  try {
    if (rate(GpuDecoder::hardware, 0) == 0) return 0;  // The first round also allocates.
    const double hardware = rate(GpuDecoder::hardware, 0.04);
    return hardware / (hardware + rate(GpuDecoder::kernels, 0.02));
  } catch (const Error&) {
    return 0;  // The photo's own item will report it.
  } catch (const DeviceError&) {
    return 0;  // The kernels can decode every photo.
  }
}

CodecPermits try_codecs(Devices& devices, GpuBackend& gpu, int threads, const GpuDemand& demand,
                        const std::filesystem::path& scratch) {
  const TraceSpan span("test GPU codecs");
  const auto passes = [&](const char* codec, const std::optional<std::string>& fault) {
    if (fault) {
      devices.warnings.push_back(fmt::format(
          "the {} of {} failed its self-test, and is not used: {}", codec, gpu.name(), *fault));
    }
    return !fault;
  };
  CodecPermits permits;
  permits.decodes = demand.photos > 0 &&
                    passes("JPEG decoder", test_decoder(gpu, GpuDecoder::kernels, 0, scratch));
  if (demand.encodes && has_nvjpeg() &&
      passes("JPEG encoder", test_encoder(gpu, ImageKind::even_size, scratch))) {
    permits.encodes_even_sizes = true;
    permits.encodes_odd_sizes = !test_encoder(gpu, ImageKind::odd_size, scratch);
    permits.encodes_grey = !test_encoder(gpu, ImageKind::grey, scratch);
  }
  const std::optional<GpuDecoder> wish = devices.choice.decoder;
  if (!permits.decodes || wish == GpuDecoder::kernels ||
      (!wish && demand.photos < least_photos_to_share)) {
    return permits;
  }
  const auto test_hardware = [&](int tolerance) -> std::optional<std::string> {
    try {
      if (!gpu.has_hardware_decoder()) return "there is none";
    } catch (const DeviceError& error) {
      return error.what();
    }
    return test_decoder(gpu, GpuDecoder::hardware, tolerance, scratch);
  };
  if (wish == GpuDecoder::hardware) {
    permits.hardware_share = passes("hardware decoder", test_hardware(hardware_tolerance)) ? 1 : 0;
  } else if (!test_hardware(0)) {
    // Only if the two agree exactly can a measured share leave the outputs the same in every run.
    permits.hardware_share = measured_hardware_share(gpu, threads, demand);
  } else if (!test_hardware(hardware_tolerance)) {
    devices.reason = "the hardware decoder is left out, since it rounds otherwise than the kernels";
  }
  return permits;
}

}  // namespace

void fit_gpus(Devices& devices, const Plan& plan, std::span<const std::size_t> items,
              std::uint64_t memory_bytes, const std::filesystem::path& scratch) {
  const GpuDemand demand(plan, items);
  const bool is_optional = devices.choice.kind == DeviceChoice::Kind::automatic;
  if (is_optional && devices.cards.empty()) {
    devices.reason = why_gpus_cannot_pay(demand, devices.threads, memory_bytes).value_or("");
    if (devices.reason.empty()) open_gpus(devices);
  }
  const std::uint64_t for_items =
      std::clamp(demand.largest_peak_bytes, memory_bytes / 2, memory_bytes);
  for (Card& card : devices.cards) {
    auto* const gpu = dynamic_cast<GpuBackend*>(card.backend.get());
    if (gpu == nullptr) continue;
    count_threads(card, gpu->gpu(), demand, (memory_bytes - for_items) / devices.cards.size());
    card.codecs = std::make_unique<CardCodecs>(
        *gpu, try_codecs(devices, *gpu, card.threads, demand, scratch));
    gpu->limit_workspaces(card.threads);
  }
  if (is_optional && !devices.cards.empty()) note_work_left_to_cpu(devices, demand);
}

Card* card_for(Devices& devices, const PlannedItem& item) {
  if (devices.cards.empty()) return nullptr;
  std::size_t total = 0;
  for (const Card& card : devices.cards) total += card.weight;
  Card* card = devices.cards.data();
  for (std::size_t lot = std::hash<std::string>()(item.name) % total; lot >= card->weight; ++card)
    lot -= card->weight;
  if (devices.choice.kind != DeviceChoice::Kind::automatic) return card;
  const GpuCost& cost = item.cost.gpu;
  const bool gains = cost.saved_seconds > 0 && card->codecs->decodes() &&
                     card->codecs->has_room_for(cost.card_bytes);
  return gains ? card : nullptr;
}

}  // namespace recto
