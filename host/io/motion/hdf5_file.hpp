// The little of HDF5 that tracks need. A size that a file declares is checked before it is used.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace recto {

// Negative where HDF5 failed. Its functions accept that, and fail in turn.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Hdf5Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

struct Hdf5Array {
  std::string name;
  Hdf5Id id;
  std::vector<hsize_t> shape;
  std::vector<hsize_t> chunk;  // All 1 where it is stored in one piece.
};

// While it lasts HDF5 prints no errors, and no other thread of ours calls it: it is built without
// thread safety on many systems.
class Hdf5Turn {
 public:
  Hdf5Turn();
  ~Hdf5Turn();

 private:
  std::lock_guard<std::mutex> lock_;
  H5E_auto2_t handler_ = nullptr;
  void* handlers_data_ = nullptr;
  bool is_silenced_ = false;
};

class Hdf5File {
 public:
  explicit Hdf5File(const std::filesystem::path& path);

  // The names at the top of the file.
  [[nodiscard]] std::vector<std::string> members() const;
  [[nodiscard]] bool has_array(const std::string& name) const;
  // Throws if it is absent, or declares far more than a file of this size can hold.
  [[nodiscard]] Hdf5Array array(const std::string& name) const;

  // The bytes of a text attribute, of all its texts if it has several. Empty if there is none.
  [[nodiscard]] std::string attribute(const std::string& owner, const std::string& name) const;
  // A list of texts, in Unicode NFC.
  [[nodiscard]] std::vector<std::string> names(const std::string& name) const;

  // Reads a box of the array as `type`, with the last index running fastest.
  void read(const Hdf5Array& array, std::span<const hsize_t> start, std::span<const hsize_t> sizes,
            hid_t type, void* target) const;

  void require(bool condition, const std::string& problem) const;

 private:
  void require_filters(const Hdf5Array& array) const;

  Hdf5Turn turn_;
  std::filesystem::path path_;
  Hdf5Id file_;
  double most_bytes_;
};

}  // namespace recto
