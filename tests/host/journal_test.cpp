#include "execution/journal.hpp"

#include "support/program.hpp"

namespace assay::test {
namespace {

TEST(Journal, KeepsTheWholeEntriesOfAFileThatIsCutAnywhere) {
  const Scratch folder;
  std::size_t end_of_first = 0;
  {
    host::Journal journal(folder.path("j"), {}, true);
    journal.add(1, "first");
    end_of_first = folder.read("j").size();
    journal.add(2, "second");
  }
  const std::string whole = folder.read("j");
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    folder.write("j", whole.substr(0, size));
    host::Journal journal(folder.path("j"), {1, 2}, false);
    EXPECT_EQ(journal.contains(1), size >= end_of_first);
    EXPECT_EQ(journal.contains(2), size == whole.size());
    journal.add(3, "third");
    EXPECT_EQ(host::Journal(folder.path("j"), {3}, false).read(3), "third");
  }
}

}  // namespace
}  // namespace assay::test
