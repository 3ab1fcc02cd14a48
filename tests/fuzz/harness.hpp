// Each family of parsers is one function, fuzz::NAME. It hands some bytes to every parser of the
// family, and says whether any accepted them. libFuzzer and the property tests both call it.
//
// A parser may refuse its input with an Error that names the file. Any other exception, a crash or
// a hang is a finding.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

#include "host/base/error.hpp"
#include "host/base/file.hpp"
#include "host/base/scratch_folder.hpp"

namespace recto::fuzz {

bool cameras(std::string_view bytes);
bool cloud(std::string_view bytes);
bool colmap(std::string_view bytes);
bool control(std::string_view bytes);
bool job(std::string_view bytes);
bool mesh(std::string_view bytes);
bool observations(std::string_view bytes);
bool photo(std::string_view bytes);
bool table(std::string_view bytes);
bool trajectories(std::string_view bytes);

inline const std::filesystem::path& folder() {
  static const ScratchFolder scratch(std::filesystem::temp_directory_path());
  return scratch.path();
}

inline std::filesystem::path saved_as(const char* name, std::string_view bytes) {
  std::filesystem::path file = folder() / name;
  std::filesystem::remove(file);  // Some file systems flush a file that is written over.
  write_file(file, bytes);
  return file;
}

inline void require(bool holds, const std::string& property) {
  if (!holds) throw std::logic_error("it is not true that " + property);
}

template <typename Parse>
bool accepts(Parse parse) {
  try {
    static_cast<void>(parse());
    return true;
  } catch (const Error& error) {
    const std::string message = error.what();
    require(message.starts_with(folder().native()), "this names its file: " + message);
    require(!error.remedy().empty(), "this has a remedy: " + message);
    return false;
  }
}

}  // namespace recto::fuzz
