#include "pipeline/render/paint/card_reader.hpp"

namespace recto {
namespace {

class CardReader final : public PhotoReader {
 public:
  CardReader(std::unique_ptr<PhotoReader> header, GpuBackend::Lease workspace,
             const DecodedJpeg& jpeg)
      : header_(std::move(header)),
        workspace_(std::move(workspace)),
        pixels_(workspace_->pixels_of(jpeg)) {}

  const PhotoInfo& info() const override { return header_->info(); }
  std::string icc_profile() const override { return header_->icc_profile(); }
  StoredMetadata metadata() const override { return header_->metadata(); }

  Image read(const Rect& region) override {
    Image image(region.width, region.height, pixels_.format);
    workspace_->download(pixels_.crop(region), image.view());
    workspace_->finish();
    return image;
  }

 private:
  std::unique_ptr<PhotoReader> header_;
  GpuBackend::Lease workspace_;
  ImageView pixels_;
};

}  // namespace

std::unique_ptr<PhotoReader> prefer_card(std::unique_ptr<PhotoReader> on_cpu,
                                         const std::filesystem::path& photo, CardCodecs* card,
                                         CodecCounts& counts) {
  const PhotoInfo& info = on_cpu->info();
  if (card != nullptr && card->decodes(info) && card->has_room_for(card_bytes_to_decode(info))) {
    GpuBackend::Lease workspace = card->workspace();
    if (const std::optional<DecodedJpeg> jpeg = card->decode(*workspace, photo, info, counts)) {
      return std::make_unique<CardReader>(std::move(on_cpu), std::move(workspace), *jpeg);
    }
  }
  ++counts.decoded_by_cpu;
  return on_cpu;
}

}  // namespace recto
