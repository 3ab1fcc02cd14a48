#include <map>

#include "examples/examples.hpp"

namespace recto {

std::string example_job(const std::string& name) {
  const std::map<std::string, std::string> configs{
#include <configs.inc>
  };
  std::string text = configs.at(name);
  const std::string prefix = '"' + name + '/';
  for (std::size_t at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at)) {
    text.erase(++at, prefix.size() - 1);
  }
  return text;
}

}  // namespace recto
