#include <sstream>
#include <stdexcept>

#include "tests/simulator/simulator.hpp"

namespace recto::simulator {

Settings parse_settings(const std::string& words) {
  Settings settings;
  std::istringstream list(words);
  for (std::string word; list >> word;) {
    const std::string key = word.substr(0, word.find('=')), value = word.substr(word.find('=') + 1);
    if (key == "cards" && std::stoi(value) <= most_cards) {
      settings.cards = std::stoi(value);
    } else if (key == "multiprocessors") {
      settings.multiprocessors = std::stoi(value);
    } else if (key == "memory") {
      settings.memory_bytes = std::uint64_t(std::stod(value));
    } else if (key == "seed") {
      settings.seed = std::stoul(value);
    } else if (word == "nvjpeg=none") {
      settings.has_nvjpeg = false;
    } else if (word == "hardware=none") {
      settings.hardware = HardwareDecoder::none;
    } else if (word == "hardware=rough") {
      settings.hardware = HardwareDecoder::rough;
    } else if (key == "fail" || key == "die") {
      settings.failing = value.substr(0, value.find(':'));
      settings.failing_call = std::stoull(value.substr(value.find(':') + 1));
      settings.failure_lasts = key == "die";
    } else {
      throw std::invalid_argument("RECTO_SIMULATE has the unknown word \"" + word +
                                  "\". docs/contributing.md lists those that it takes.");
    }
  }
  return settings;
}

}  // namespace recto::simulator
