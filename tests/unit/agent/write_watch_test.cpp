#include "kernel/cgroup/write_watch.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace sublet::kernel {
namespace {

// Inotify hears an ordinary folder as it does a cgroup.
class WriteWatchTest : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(path); }

  // How often it has called back, in all.
  int after_writing(const char* file) {
    std::ofstream(path + '/' + file) << "1";
    watch.collect();
    return calls;
  }

  std::string path = fmt::format("{}sublet-writes-{}", testing::TempDir(), ::getpid());
  bool is_made = std::filesystem::create_directory(path);
  WriteWatch::Folder folder{1, path};
  EventLoop loop;
  int calls = 0;
  WriteWatch watch{loop, [this] { ++calls; }};
};

TEST_F(WriteWatchTest, AFlagIsRaisedByTheFirstWriteAndCallsNobodyBack) {
  const auto flag = watch.flag_for(folder);
  watch.collect();
  EXPECT_FALSE(flag->is_written);
  EXPECT_EQ(after_writing("cpu.max"), 0);
  EXPECT_TRUE(flag->is_written);
  EXPECT_FALSE(watch.flag_for(folder)->is_written);
}

TEST_F(WriteWatchTest, FlagsThatComeAndGoLeaveAFolderCallingBack) {
  auto first = watch.flag_for(folder);
  watch.call_back_for({folder});
  EXPECT_EQ(after_writing("cpu.max"), 1);
  auto second = watch.flag_for(folder);
  first.reset();
  EXPECT_EQ(after_writing("cpu.max"), 2);
  EXPECT_TRUE(second->is_written);
  watch.flag_for(folder).reset();
  EXPECT_EQ(after_writing("cpu.max"), 3);
  EXPECT_EQ(after_writing("memory.events"), 3) << "the kernel counts there";
}

TEST_F(WriteWatchTest, AFlagIsRaisedWhenItsFolderIsNoLongerWatched) {
  watch.call_back_for({folder});
  const auto flag = watch.flag_for(folder);
  watch.call_back_for({});
  EXPECT_TRUE(flag->is_written);
  EXPECT_EQ(after_writing("cpu.max"), 0);
}

}  // namespace
}  // namespace sublet::kernel
