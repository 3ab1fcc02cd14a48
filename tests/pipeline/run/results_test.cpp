#include <gmock/gmock.h>

#include "pipeline/json/json.hpp"
#include "pipeline/json/results.hpp"
#include "pipeline/results/photo_result.hpp"

namespace recto::test {
namespace {

TEST(JsonWriter, GivesAnotherParserBackEveryNumberAndText) {
  const std::vector<double> numbers{0.1, -0.0, 3, 1e22, 5e-324, 1.7976931348623157e308, 1.0 / 3};
  const std::string text = "a \"b\" \\ \n\t\x01 \xC3\xA9 [{";

  const Json read = Json::parse(JsonObject()
                                    .add("numbers", numbers)
                                    .add(text, text)
                                    .add("hash", UINT64_MAX)
                                    .add("latin-1", "caf\xE9")
                                    .text());

  EXPECT_EQ(read["numbers"].get<std::vector<double>>(), numbers);
  EXPECT_TRUE(read["numbers"][2].is_number_float());
  EXPECT_EQ(read[text], text);
  EXPECT_EQ(read["hash"].get<std::uint64_t>(), UINT64_MAX);
  EXPECT_EQ(read["latin-1"], "caf\xEF\xBF\xBD");  // U+FFFD, the replacement character.
}

TEST(JsonWriter, LeavesOutWhatIsAbsentAndWritesNullForWhatIsUnknown) {
  const std::optional<int> none;
  JsonObject out;
  out.add("a", none).add_or_null("b", none).add("c", NAN).add_if_any("d", std::vector<int>());
  out.add("e", std::vector<std::vector<int>>{{}, {1, 2}}).add("f", std::tuple("x", 1));
  out.merge(StoredJson{"{}"}).merge(StoredJson{R"({"g":{}})"});

  EXPECT_EQ(out.text(), R"({"b":null,"c":null,"e":[[],[1,2]],"f":["x",1],"g":{}})");
}

TEST(ItemResult, IsSharedUntilACopyIsEditedWhichThenHasAnotherFingerprint) {
  const auto hash_of = [](const ItemResult& result) {
    Fingerprint hash;
    return add_json_to(hash, result).value();
  };
  ItemResult planned;
  planned.edit<PhotoResult>().photo = "a.jpg";
  ItemResult worked = planned;
  EXPECT_EQ(worked.get<PhotoResult>(), planned.get<PhotoResult>());

  worked.edit<PhotoResult>().hidden_share = 0.25;

  EXPECT_EQ(worked.get<PhotoResult>()->photo, "a.jpg");
  EXPECT_FALSE(planned.get<PhotoResult>()->hidden_share);
  EXPECT_NE(hash_of(worked), hash_of(planned));
}

TEST(PhotoResult, StatesEveryTermOfTheLensOfACameraInSpace) {
  CameraResult camera;
  camera.lens.k4 = 0.25;
  camera.lens.fisheye = true;

  const Json read =
      Json::parse(json_of(PhotoResult{.camera = std::make_shared<CameraResult>(camera)}));

  EXPECT_EQ(read["camera"]["k4"], 0.25);
  EXPECT_EQ(read["camera"]["fisheye"], true);
}

}  // namespace
}  // namespace recto::test
