#include "pipeline/block/tie_store.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <cstring>
#include <thread>

#include "host/base/error.hpp"
#include "host/base/fingerprint.hpp"

namespace recto {
namespace {

// Takes values to bytes or back, by one description of each type. Only the program that wrote
// them reads them, so they are as they are in memory.
class Packing {
 public:
  Packing() = default;
  explicit Packing(std::string_view packed) : left_(packed), is_reading_(true) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (pass(values), ...);
  }

  std::string bytes;

 private:
  void pass_bytes(void* data, std::size_t count) {
    if (count == 0) return;
    if (!is_reading_) {
      bytes.append(static_cast<const char*>(data), count);
      return;
    }
    left_.copy(static_cast<char*>(data), count);
    left_ = left_.substr(count);
  }

  template <typename Value>
  void pass(Value& value) {
    if constexpr (std::is_trivially_destructible_v<Value>) {
      pass_bytes(&value, sizeof value);
    } else {
      std::size_t count = value.size();
      pass(count);
      value.resize(count);
      if constexpr (std::is_trivially_destructible_v<typename Value::value_type>) {
        pass_bytes(value.data(), count * sizeof value[0]);
      } else {
        for (auto& entry : value) pass(entry);
      }
    }
  }
  void pass(Track& track) { (*this)(track.views, track.position, track.colour, track.is_placed); }
  void pass(Network& network) { (*this)(network.lenses, network.photos, network.tracks); }
  void pass(FoundTies& ties) { (*this)(ties.groups, ties.troubles, ties.features, ties.failures); }
  void pass(PhotoFeatures& photo) {
    (*this)(photo.features.step_px, photo.features.keypoints, photo.features.descriptors,
            photo.repeated_share, photo.colours);
  }

  std::string_view left_;
  bool is_reading_ = false;
};

std::string in_hex(std::uint64_t value) { return fmt::format("{:016x}", value); }

}  // namespace

void TieStore::open_to_keep() {
  create_folder(kept_);
  const File& lock = lock_.emplace(File::append(kept_ / "lock"));
  while (flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR) throw_file_error(lock.path(), "lock", errno);
    throw_if_stopped();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

void TieStore::open_for_now() { scratch_.emplace(std::filesystem::temp_directory_path()); }

// A file ends in a hash of the rest, so one that is half written is as good as none.
template <typename Value>
std::optional<Value> TieStore::read(std::uint64_t key) const {
  std::filesystem::path file = (scratch_ ? scratch_->path() : kept_) / in_hex(key);
  if (!exists(file)) file = kept_ / in_hex(key);
  if (!exists(file)) return std::nullopt;
  const std::string bytes = read_file(file);
  const std::string_view packed = std::string_view(bytes).substr(0, bytes.size() - 16);
  if (!bytes.ends_with(in_hex(Fingerprint().add(packed).value()))) return std::nullopt;
  Value value;
  Packing{packed}(value);
  return value;
}

template <typename Value>
void TieStore::write(std::uint64_t key, Value& value) const {
  Packing packing;
  packing(value);
  packing.bytes += in_hex(Fingerprint().add(packing.bytes).value());
  write_file((scratch_ ? scratch_->path() : kept_) / in_hex(key), packing.bytes);
}

std::optional<PhotoFeatures> TieStore::features(std::uint64_t key) const {
  return read<PhotoFeatures>(key);
}
std::optional<FoundTies> TieStore::ties(std::uint64_t key) const { return read<FoundTies>(key); }
void TieStore::put(std::uint64_t key, PhotoFeatures features) const { write(key, features); }
void TieStore::put(std::uint64_t key, FoundTies& ties) const { write(key, ties); }

void TieStore::remove_all_but(const std::set<std::uint64_t>& keys) const {
  std::set<std::string> names{"lock"};
  for (const std::uint64_t key : keys) names.insert(in_hex(key));
  for (const auto& entry : std::filesystem::directory_iterator(kept_)) {
    if (!names.contains(entry.path().filename())) std::filesystem::remove(entry);
  }
}

}  // namespace recto
