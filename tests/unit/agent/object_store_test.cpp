#include "state/db/object_store.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace sublet::agent {
namespace {

TEST(ObjectStore, AFileThatIsWrittenAnewHasTheChangesThatFailedMeanwhile) {
  const std::string folder = fmt::format("{}sublet-objects-{}", testing::TempDir(), ::getpid());
  const std::string path = folder + "/cluster.db";
  const ObjectStore::Key kept{"pods", "1"};
  const ObjectStore::Key gone{"pods", "2"};
  const ObjectStore::Key late{"pods", "3"};
  std::filesystem::create_directory(folder);
  ObjectStore store = ObjectStore::open(path).value();
  ASSERT_TRUE(store.change({{kept, "1"}, {gone, "2"}}));

  std::filesystem::remove_all(folder);
  EXPECT_FALSE(store.change({{gone, std::nullopt}, {late, "3"}}));
  std::filesystem::create_directory(folder);
  ASSERT_TRUE(store.repair());

  EXPECT_EQ(ObjectStore::open(path).value().load().value(), (ObjectStore::Objects{{kept, "1"}, {late, "3"}}));
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace sublet::agent
