#include "state/db/journal.h"

#include <gtest/gtest.h>

#include <cstdio>

#include "base/file.h"
#include "builders.h"

namespace sublet::agent {
namespace {

using kernel::RawValue;

class JournalTest : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(std::remove(path.c_str()), 0); }

  Journal open(const std::string& boot_id = "first") { return Journal::open(path, boot_id).value(); }
  void tamper(const char* sql) { ASSERT_TRUE(Database::open(path)->run_script(sql)); }

  const std::string path = fmt::format("{}sublet-journal-{}.db", testing::TempDir(), ::getpid());
  const Group group{{{"/c/it's", "/a/x", "/m/x", "", "", "/b/x", "/p/x"}}, "x.scope"};
  const Setting setting{{42, Knob::cpu_priority, RawValue::of(200), RawValue::idle(), RawValue::unlimited(), true},
                        "/c/x",
                        "pod/run/x",
                        UnitOverride{"x.scope", "CPUWeight", UINT64_MAX, 0, 7, true}};
  const Launch launch{"007", "1e3", PodClass::batch, {std::nullopt, 1_GiB}, group};
  const ParentCgroup parent_cgroup{Driver::systemd, group.paths, "cpu memory", "/m/shelter"};
  const AuditEntry entry{"write", "node", "f", "1", "2", "'); DROP TABLE audit; --"};

  void fill() {
    Journal journal = open();
    ASSERT_TRUE(journal.save(setting) && journal.save(group) && journal.save(launch) && journal.save(parent_cgroup));
    ASSERT_TRUE(journal.append({&entry, 1}));
  }
};

TEST_F(JournalTest, GivesBackWhatWasSaved) {
  fill();
  Journal journal = open();
  EXPECT_EQ(journal.settings().value(), std::vector{setting});
  EXPECT_EQ(journal.groups().value(), std::vector{group});
  EXPECT_EQ(journal.launches().value(), std::vector{launch});
  EXPECT_EQ(journal.parent_cgroup().value(), parent_cgroup);
  EXPECT_EQ(journal.latest_audit(5).value(), std::vector{entry});
}

TEST_F(JournalTest, ReadsFormat1AsItIsAndMigratesItWhole) {
  tamper(read_file(SUBLET_CHECKOUT "/tests/data/journal-1.sql")->c_str());
  EXPECT_TRUE(Journal::verify(path));
  const auto contents = [](Journal journal) {
    return std::tuple(journal.settings().value(), journal.groups().value(), journal.launches().value(),
                      journal.parent_cgroup().value(), journal.latest_audit(9).value());
  };
  const auto before = contents(Journal::open_to_read(path).value());
  EXPECT_EQ(std::get<0>(before).size(), 6);
  EXPECT_EQ(std::get<3>(before)->paths[Hierarchy::unified], "/nonexistent/unified");
  EXPECT_EQ(contents(open("00000000-0000-0000-0000-000000000000")), before);
  EXPECT_EQ(Database::open(path)->query("PRAGMA user_version")->at(0).at(0), "2");
}

TEST_F(JournalTest, KeepsOnlyTheAuditTrailThroughAReboot) {
  fill();
  Journal journal = open("second");
  EXPECT_TRUE(journal.settings()->empty() && journal.groups()->empty() && journal.launches()->empty());
  EXPECT_EQ(journal.parent_cgroup().value(), std::nullopt);
  const auto audit = journal.latest_audit(5).value();
  ASSERT_EQ(audit.size(), 2);
  EXPECT_EQ(audit[0], entry);
  EXPECT_EQ(audit[1].action, "reboot");
}

TEST_F(JournalTest, BoundsTheAuditTrail) {
  Journal journal = open();
  ASSERT_TRUE(journal.append(std::vector(Journal::kMostAuditEntries + 5, entry)));
  EXPECT_EQ(journal.latest_audit(1'000'000)->size(), Journal::kMostAuditEntries);
}

TEST_F(JournalTest, AFailedBatchLeavesNothing) {
  Journal journal = open();
  EXPECT_FALSE(journal.atomically([&]() -> Result<> {
    EXPECT_TRUE(journal.save(setting));
    return fail("no");
  }));
  EXPECT_TRUE(journal.settings()->empty());
}

TEST_F(JournalTest, RefusesWhatItCannotTrust) {
  fill();
  tamper("UPDATE settings SET original = '12x'");
  EXPECT_TRUE(open().settings().error().message.contains("is damaged"));
  tamper("UPDATE settings SET knob = 'network-rate'");
  for (const Error& error : {Journal::open(path, "first").error(), Journal::verify(path).error()}) {
    EXPECT_TRUE(error.message.contains("\"network-rate\", which this sublet does not know"));
    EXPECT_NE(error.code, Database::kDamaged) << "or it would be set aside, and its values never restored";
  }
  tamper("PRAGMA user_version = 3");
  EXPECT_TRUE(Journal::open(path, "first").error().message.contains("version 3"));
  tamper("PRAGMA application_id = 1");
  EXPECT_TRUE(Journal::open(path, "first").error().message.contains("not a sublet journal"));
}

}  // namespace
}  // namespace sublet::agent
