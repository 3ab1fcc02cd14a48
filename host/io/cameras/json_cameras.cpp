// cameras.json: {"photo": {"width", "height", "fx", "fy", "cx", "cy", "k1", ..., "R", "t"}, ...}
#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/io/cameras/camera_builder.hpp"
#include "host/io/cameras/formats.hpp"
#include "host/io/table/cell.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {
namespace {

struct JsonCamera {
  std::string name;
  std::map<std::string, std::vector<double>> fields;  // By key without case; arrays are flattened.
};

// A document would lose the order of the cameras and, silently, one of two equal keys.
class CameraCollector : public nlohmann::json::json_sax_t {
 public:
  CameraCollector(std::string_view text, const std::filesystem::path& file)
      : text_(text), file_(file) {}

  const std::vector<JsonCamera>& cameras() const { return cameras_; }

  const std::string& units() const { return units_; }

  bool null() override { return add(NAN); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) override { return add(static_cast<double>(value)); }
  bool number_float(double value, const std::string&) override { return add(value); }
  bool string(std::string& value) override {
    if (!names_units_) return add(parse_number(value).value_or(NAN));
    if (!units_.empty() && units_ != value)
      throw Error({file_}, "its cameras are in different units", "Convert them to one.");
    units_ = value;
    return true;
  }
  bool binary(binary_t&) override { return true; }
  bool start_array(std::size_t) override { return true; }
  bool end_array() override { return true; }

  bool start_object(std::size_t) override {
    if (++depth_ == 2) cameras_.push_back({key_, {}});
    if (depth_ > 2) add(NAN);
    return true;
  }

  bool end_object() override {
    if (--depth_ < 2) field_ = nullptr;
    return true;
  }

  bool key(std::string& key) override {
    names_units_ = depth_ <= 2 && folded(key) == "units";
    if (depth_ == 1) key_ = key;
    if (depth_ != 2) return true;
    const auto [field, is_new] = cameras_.back().fields.try_emplace(folded(key));
    if (!is_new) {
      CameraBuilder(key_, {file_}).refuse(fmt::format("has \"{}\" twice", key), "Remove one.");
    }
    field_ = &field->second;
    return true;
  }

  bool parse_error(std::size_t offset, const std::string& token,
                   const nlohmann::json::exception&) override {
    throw Error({file_, 1 + count_line_ends(text_.substr(0, offset - 1))},
                fmt::format("this is not valid JSON near '{:.40}'", trimmed(token)),
                "Look for a missing or extra comma, quote or bracket, a NaN, or a file cut short.");
  }

 private:
  bool add(double value) {
    if (field_) field_->push_back(value);
    return true;
  }

  std::string_view text_;
  const std::filesystem::path& file_;
  std::vector<JsonCamera> cameras_;
  std::string key_, units_;
  std::vector<double>* field_ = nullptr;
  int depth_ = 0;
  bool names_units_ = false;
};

CameraBuilder camera_from_json(const JsonCamera& entry, const std::filesystem::path& file) {
  CameraBuilder builder(entry.name, {file});
  const auto numbers = [&](const std::string& key) {
    if (!entry.fields.contains(key)) builder.refuse(fmt::format("has no \"{}\"", key), "Add it.");
    return entry.fields.at(key);
  };
  const auto number = [&](const std::string& key) {
    const std::vector<double> values = numbers(key);
    if (values.size() != 1 || std::isnan(values[0])) {
      builder.refuse(fmt::format("has no number for \"{}\"", key), "Give one number.");
    }
    return values[0];
  };
  const auto or_zero = [&](const std::string& key) {
    return entry.fields.contains(key) ? number(key) : 0;
  };

  const Lens<double> pinhole{number("fx"), number("fy"), number("cx"), number("cy"),
                             or_zero("skew")};
  const bool fisheye = or_zero("fisheye") != 0;
  std::vector<double> distortion;
  for (const char* key :
       {"k1", "k2", fisheye ? "k3" : "p1", fisheye ? "k4" : "p2", fisheye ? "p1" : "k3",
        fisheye ? "p2" : "k4", "k5", "k6", "s1", "s2", "s3", "s4"}) {
    distortion.push_back(or_zero(key));
  }
  for (const auto& [key, values] : entry.fields) {
    if (!key.starts_with("dist")) continue;
    builder.refuse(fmt::format("has \"{}\"", key), "Give the distortion as k1, k2, p1, p2 and k3.");
  }
  builder.set_size(or_zero("width"), or_zero("height"));
  builder.set_lens(pinhole, distortion, fisheye);
  if (entry.fields.contains("r") || entry.fields.contains("t")) {
    builder.set_pose(numbers("r"), numbers("t"));
  }
  return builder;
}

bool is_camera_json(std::string_view head) {
  return trimmed(head).find_first_of("{/") == 0 && head.find("\"fx\"") != head.npos;
}

CameraFile read_camera_json(const std::string& text, const std::filesystem::path& file) {
  CameraCollector collector(text, file);
  nlohmann::json::sax_parse(text, &collector, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  CameraFile found{.units = stated_camera_units(collector.units(), {file}),
                   .is_unscaled = collector.units() == "units"};
  for (const JsonCamera& entry : collector.cameras()) {
    throw_if_stopped();
    camera_from_json(entry, file).add_to(found);
  }
  return found;
}

}  // namespace

const CameraFormat json_cameras{is_camera_json, read_camera_json};

}  // namespace recto
