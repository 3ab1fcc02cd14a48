#include <gmock/gmock.h>

#include "host/io/control/mark_table.hpp"
#include "pipeline/photos/photo_header.hpp"
#include "tests/pipeline/photos/photo_job.hpp"
#include "tests/support/errors.hpp"

namespace recto::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> images_of(const Plan& plan) {
  std::vector<std::string> images;
  for (const PlannedItem& item : plan.items) {
    for (const std::string& output : item.outputs) {
      if (output.ends_with(".tif")) images.push_back(output);
    }
  }
  return images;
}

using Names = std::vector<std::string>;

TEST(Archive, AJobWithNothingToDoIsRefused) {
  const TempFolder folder;
  EXPECT_THAT(error_of([&] { return plan_job(folder.write("job.toml", "units = 'mm'")); }),
              testing::HasSubstr("nothing to do"));
}

TEST(Archive, KeepsSubfoldersAndTheExtensionsOfSharedStems) {
  PhotoJob job;
  for (const char* name :
       {"a.png", "A.tif", "a.png.jpg", "b.tif", "1950/b.tif", "c.tif", "C.tif"}) {
    job.add_photo(name);
  }
  EXPECT_EQ(images_of(job.plan()),
            (Names{"plane/1950/b.tif", "plane/A.tif.tif", "plane/C.tif.tif", "plane/a.png.tif",
                   "plane/a.png.jpg.tif", "plane/b.tif", "plane/c.tif~2.tif"}));
}

TEST(Archive, PassesOverSidecarsHiddenFilesAndItsOwnResults) {
  PhotoJob job;
  job.add_photo("a.tif");
  for (const char* name : {"a.xmp", "._a.tif", ".cache/b.tif", "out/plane/a.tif"}) {
    job.folder.write(fs::path("photos") / name, "x");
  }
  for (const std::string files : {"'photos'", "'photos/**/*'", "['photos', 'photos/a.tif']"}) {
    EXPECT_EQ(item_names(job.plan("output = 'photos/out'\n[photos]\nfiles = " + files)),
              Names{"plane/a.tif"});
  }
}

TEST(Archive, EachBadPathCostsOneItem) {
  PhotoJob job;
  job.add_photo("sub/good.tif");
  job.add_photo("unmarked.tif", {.marks = 0});
  job.folder.write("photos/empty.jpg", "");
  fs::create_symlink("nowhere.jpg", job.folder / "photos/gone.jpg");
  fs::create_symlink("itself", job.folder / "photos/itself");
  fs::create_directory_symlink("..", job.folder / "photos/sub/up");
  fs::create_directory_symlink("sub", job.folder / "photos/alias");
  const Plan plan = job.plan();

  EXPECT_EQ(item_names(plan),
            (Names{"plane/sub/good.tif", "empty.jpg", "gone.jpg", "itself", "sub/up"}));
  EXPECT_EQ(plan.result.not_used, Names{"unmarked.tif"});
  for (const PlannedItem& item : plan.items) {
    EXPECT_EQ(item.failure.has_value(), item.outputs.empty());
    EXPECT_TRUE(item.name.ends_with(fields_of(item)["photo"].get<std::string>()));
  }
  EXPECT_EQ(images_of(plan), Names{"plane/sub/good.tif"});
}

TEST(Archive, RefusesAPhotoAboveThePixelLimit) {
  PhotoJob job;
  job.add_photo("a.tif");
  EXPECT_THAT(job.plan("[photos]\nmax_pixels = 1e4").items[0].failure.value_or(""),
              testing::HasSubstr("max_pixels"));
}

TEST(Archive, ListedFoldersMayHoldTheSameName) {
  PhotoJob job;
  for (const char* name : {"monday/1.tif", "monday/2.tif", "tuesday/1.tif"}) job.add_photo(name);
  EXPECT_EQ(images_of(job.plan("[photos]\nfiles = ['photos/monday', 'photos/tuesday']")),
            (Names{"plane/2.tif", "plane/monday/1.tif", "plane/tuesday/1.tif"}));
}

TEST(Archive, MarksFindTheirPhotoByAnyUniqueSpelling) {
  PhotoJob job;
  job.add_photo("north/Fac\u0327ade.TIF");
  const auto own = job.marks.begin()->second;
  for (const char* spelling : {"north/Fa\u00e7ade.TIF", "fa\u00e7ade.tif", "Fa\u00e7ade",
                               "./photos/north/Fa\u00e7ade.TIF"}) {
    job.marks = {{spelling, own}};
    EXPECT_EQ(images_of(job.plan()), Names{"plane/north/Fa\u00e7ade.tif"}) << spelling;
  }
}

TEST(Archive, NamesThatMatchNothingOrSeveralAreReported) {
  PhotoJob job;
  for (const char* name : {"north/a.tif", "south/a.tif", "IMG_0412.tif"}) job.add_photo(name);
  const auto own = job.marks.begin()->second;
  job.marks = {{"a.tif", own}, {"IMG_412.tif", own}, {"IMG_0412.tif", own}};
  job.marks["IMG_0412.tif"]["k"] = {1, 2};
  const Plan plan = job.plan();

  EXPECT_EQ(images_of(plan), Names{"plane/IMG_0412.tif"});
  EXPECT_THAT(plan.warnings, testing::ElementsAre(testing::ContainsRegex("IMG_412.*IMG_0412"),
                                                  testing::ContainsRegex("\"k\".*\"K\"")));
  EXPECT_THAT(plan.items[plan.items.size() - 1].findings.warnings,
              testing::Contains(testing::HasSubstr("any of 2")));
}

TEST(Archive, APhotoHasAnItemOnEachSurfaceWithEnoughMarks) {
  PhotoJob job;
  job.add_photo("both.tif");
  job.add_photo("one.tif", {.marks = 6});
  job.folder.write("groups.csv",
                   "group,id,role\nouter,A,control\nouter,B,control\nouter,C,control\n"
                   "outer,D,control\ninner,E,control\ninner,F,control\ninner,G,control\n"
                   "inner,H,control\n");
  const Plan plan = job.plan("[control]\ngroups = 'groups.csv'");

  EXPECT_EQ(item_names(plan), (Names{"inner/both.tif", "outer/both.tif", "outer/one.tif"}));
  EXPECT_EQ(plan.inputs.size(), 4U);  // The job and three tables.
  EXPECT_EQ(plan.photo_inputs.size(), 2U);
}

TEST(Archive, PhotosOfOneCameraShareTheirHeadersButKeepWhatIsTheirOwn) {
  HeaderPool pool;
  const auto shot = [&](int width, const char* date, const char* serial_number) {
    return pool.header_of(
        {.file_bytes = 7U * width,
         .width = width,
         .capture = {.model = "5D", .serial_number = serial_number, .date = date}});
  };
  const PhotoHeader first = shot(10, "2024", "A"), second = shot(20, "2025", "A");

  EXPECT_EQ(&first.common(), &second.common());
  EXPECT_EQ(PhotoInfo(second),
            (PhotoInfo{
                .file_bytes = 140, .width = 20, .capture = {.model = "5D", .serial_number = "A"}}));
  EXPECT_EQ(shot(10, "2024", "B").common().capture.serial_number, "B");
}

TEST(Archive, ARepeatedMarkIsFoundAlsoWhereItsPhotosRowsLieApart) {
  const TempFolder folder;
  const std::string rows = "photo,id,x,y\nb,1,0,0\na,1,1,0\nb,2,2,0\nc,2,3,0\n";
  const MarkTable table = read_mark_table(folder.write("marks.csv", rows));

  EXPECT_EQ(table.photos, (Names{"b", "a", "c"}));
  EXPECT_EQ(table.rows[2].photo, 0U);
  EXPECT_EQ(table.rows[3].photo, 2U);
  EXPECT_THAT([&] { return read_mark_table(folder.write("marks.csv", rows + "a,1,4,0\n")); },
              testing::ThrowsMessage<Error>(
                  testing::HasSubstr(":6: the mark of point \"1\" in a is already in line 3")));
}

}  // namespace
}  // namespace recto::test
