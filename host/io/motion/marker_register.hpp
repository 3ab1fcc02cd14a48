// The markers of a recording, gathered from the blocks of all its files.
#pragma once

#include <memory>

#include "host/io/motion/animal_tracks.hpp"

namespace recto {

struct Roster;

struct MarkerList {
  static constexpr std::uint32_t left_out = std::numeric_limits<std::uint32_t>::max();

  // In the files' order, or in natural order where they have none. Tracks and objects are named
  // only where some of them have parts of the same name.
  std::vector<MarkerName> names;
  std::vector<std::uint32_t> ranks;  // From the register's numbers to places in `names`.
};

class MarkerRegister {
 public:
  explicit MarkerRegister(std::span<const ObservationSource> sources) : sources_(sources) {}

  // From the block's own numbers to the register's. Several of those may prove to be one marker.
  void renumber(ObservationBlock& block);

  // For each number, a hash that is the same for all that may prove to be one marker.
  std::span<const std::uint64_t> hashes() const { return hashes_; }

  // By the files' names alone.
  [[nodiscard]] MarkerList list(std::vector<std::string>& warnings) const;

  // Null unless the files show several people, animals or like objects at once.
  [[nodiscard]] std::unique_ptr<Roster> roster() const;

 private:
  struct Entry {
    MarkerName name;
    bool is_owned;  // Its format has owners, even if it has none.
    std::optional<std::size_t> track;
  };

  std::uint32_t number_of(const ObservationBlock& block, std::size_t marker);
  std::vector<std::optional<MarkerName>> final_names(std::vector<std::string>& warnings) const;

  std::span<const ObservationSource> sources_;
  std::map<std::pair<std::optional<std::size_t>, MarkerName>, std::uint32_t> numbers_;
  std::vector<Entry> entries_;
  std::vector<std::uint64_t> hashes_;
  std::map<std::pair<std::uint16_t, std::string>, std::size_t> track_numbers_;
  std::vector<AnimalTrack> tracks_;
  bool is_ordered_ = true;
};

}  // namespace recto
