#include "sas_pages.hpp"

#include <assay/error.hpp>
#include <assay/files.hpp>

namespace {

// The layout of a sas7bdat file, as Shotwell and Cummins describe it and Parso reads it.
constexpr std::size_t word_size_at = 32;
constexpr std::size_t padding_at = 35;
constexpr std::size_t byte_order_at = 37;
constexpr std::size_t header_size_at = 196;
constexpr std::size_t page_size_at = 200;
constexpr char is_wide = 0x33;
constexpr std::size_t has_deleted_rows = 0x80;  // In a page's type.

}  // namespace

void refuse_deleted_rows(const std::string& path) {
  const assay::FileBytes file = assay::read_file(path);
  const std::string_view bytes = file.bytes;
  if (bytes.size() <= page_size_at) return;
  const bool little_endian = bytes[byte_order_at] == 1;
  const auto number_at = [&](std::size_t at, std::size_t size) {
    std::size_t number = 0;
    for (std::size_t i = 0; i < size && at + size <= bytes.size(); ++i)
      number = number << 8U | static_cast<unsigned char>(bytes[at + (little_endian ? size - 1 - i : i)]);
    return number;
  };
  const std::size_t padding = bytes[padding_at] == is_wide ? 4 : 0;
  const std::size_t type_at = bytes[word_size_at] == is_wide ? 32 : 16;
  const std::size_t page_size = number_at(page_size_at + padding, 4);
  for (std::size_t page = number_at(header_size_at + padding, 4); page_size > 0 && page < bytes.size();
       page += page_size) {
    if ((number_at(page + type_at, 2) & has_deleted_rows) == 0) continue;
    throw assay::Error(
        path + ": it still holds rows that were deleted in place. Copy it in SAS, as with `data copy; set old; run;`");
  }
}
