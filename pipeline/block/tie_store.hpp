// The features and ties that a job keeps in `.recto/ties` of its output folder. Each file is named
// by a hash of all that it depends on, the program included, and one that is damaged is made anew.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/base/file.hpp"
#include "host/base/scratch_folder.hpp"
#include "host/ties/tied_photos.hpp"

namespace recto {

struct PhotoFeatures {
  static constexpr int colours_across = 96;

  Features features;
  double repeated_share = 0;                         // Of its features, which were dropped.
  std::vector<std::array<std::uint8_t, 3>> colours;  // On a square grid over the photo, by rows.
};

struct FeatureSummary {
  int count = 0;
  double repeated_share = 0;
};

struct FoundTies : TiedPhotos {
  std::vector<FeatureSummary> features;  // For each photo.
  std::vector<std::string> failures;     // For each photo, why it cannot be decoded, if so.
};

class TieStore {
 public:
  explicit TieStore(std::filesystem::path folder) : kept_(std::move(folder)) {}

  // One of these comes before anything is put. The first waits for any other shard that writes.
  void open_to_keep();
  void open_for_now();

  [[nodiscard]] std::optional<PhotoFeatures> features(std::uint64_t key) const;
  [[nodiscard]] std::optional<FoundTies> ties(std::uint64_t key) const;
  void put(std::uint64_t key, PhotoFeatures features) const;
  void put(std::uint64_t key, FoundTies& ties) const;

  void remove_all_but(const std::set<std::uint64_t>& keys) const;

 private:
  template <typename Value>
  std::optional<Value> read(std::uint64_t key) const;
  template <typename Value>
  void write(std::uint64_t key, Value& value) const;

  std::filesystem::path kept_;
  std::optional<ScratchFolder> scratch_;
  std::optional<File> lock_;
};

}  // namespace recto
