// What planning keeps for the next run, in a folder under `.recto`. Each file is named by a hash of
// all that it depends on, the program included, and one that is damaged is made anew.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "host/base/file.hpp"
#include "host/base/scratch_folder.hpp"

namespace recto {

// Takes values to bytes or back. A value is plain data, a container, or has a pack() that gives its
// members. Only the program that wrote them reads them, so they are as they are in memory.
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
  void pass_bytes(void* data, std::size_t count);

  template <typename Value>
  void pass(Value& value) {
    if constexpr (std::is_trivially_destructible_v<Value>) {
      pass_bytes(&value, sizeof value);
    } else if constexpr (requires { typename Value::value_type; }) {
      std::size_t count = value.size();
      pass(count);
      value.resize(count);
      if constexpr (std::is_trivially_destructible_v<typename Value::value_type>) {
        pass_bytes(value.data(), count * sizeof value[0]);
      } else {
        for (auto& entry : value) pass(entry);
      }
    } else {
      pack(*this, value);
    }
  }

  std::string_view left_;
  bool is_reading_ = false;
};

// Stands for the file's content, and reads it only where its stamp cannot be trusted.
[[nodiscard]] std::uint64_t key_of_file(const std::filesystem::path& file);

class KeptFiles {
 public:
  // Jobs may share an output folder.
  KeptFiles(const std::filesystem::path& output, const std::filesystem::path& job_file,
            const char* kind);

  // One of these comes before anything is put. The first waits for any other shard that writes.
  void open_to_keep();
  void open_for_now();

  template <typename Value>
  [[nodiscard]] std::optional<Value> get(std::uint64_t key) const {
    const std::optional<std::string> bytes = read(key);
    if (!bytes) return std::nullopt;
    Value value;
    Packing{*bytes}(value);
    return value;
  }

  template <typename Value>
  void put(std::uint64_t key, Value& value) const {
    Packing packing;
    packing(value);
    write(key, std::move(packing.bytes));
  }

  // For a file that is too large to pack.
  [[nodiscard]] std::filesystem::path to_read(std::uint64_t key) const;
  [[nodiscard]] std::filesystem::path to_write(std::uint64_t key) const;

  void remove_all_but(const std::set<std::uint64_t>& keys) const;

 private:
  std::optional<std::string> read(std::uint64_t key) const;
  void write(std::uint64_t key, std::string bytes) const;

  std::filesystem::path kept_;
  std::optional<ScratchFolder> scratch_;
  std::optional<File> lock_;
};

}  // namespace recto
