#include <fmt/core.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <assay/error.hpp>
#include <assay/files.hpp>
#include <assay/text.hpp>
#include <cstdio>
#include <cstring>

namespace assay {
namespace {

[[noreturn]] void fail(const std::string& path) {
  throw Error(fmt::format("{}: cannot be read: {}", path, std::strerror(errno)));
}

/// zlib passes on what is not gzipped.
FileBytes read_stream(std::FILE* stream, const std::string& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzdopen(dup(fileno(stream)), "rb"), gzclose);
  if (!file) fail(path);
  Spool content;
  std::array<char, 1U << 16U> chunk{};
  for (int size = 0; (size = gzread(file.get(), chunk.data(), chunk.size())) > 0;) {
    content.append({chunk.data(), static_cast<std::size_t>(size)});
    if (const auto packed = gzoffset(file.get()); packed > 0) check_unpacked_size(content.size(), packed, path);
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) fail(path);
  if (status != Z_OK) throw Error(path + ": the gzipped file is damaged or cut short");
  return std::move(content).finish();
}

FileBytes to_utf8(std::string_view bytes, const std::string& encoding, const std::string& path) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error(
        fmt::format("{}: the encoding \"{}\" is not known; `iconv --list` shows those that are", path, encoding));
  }
  const std::shared_ptr<void> closer(converter, iconv_close);
  Spool text;
  char* in = const_cast<char*>(bytes.data());
  for (std::size_t in_left = bytes.size(); in_left > 0;) {
    std::array<char, 1U << 16U> chunk{};
    char* out = chunk.data();
    std::size_t out_left = chunk.size();
    const bool failed =
        iconv(converter, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) && errno != E2BIG;
    text.append({chunk.data(), out});
    if (failed)
      throw Error(fmt::format("{}:{}: not {} text; check the encoding", path,
                              line_at(std::move(text).finish().bytes, std::string_view::npos), encoding));
  }
  return std::move(text).finish();
}

/// The formats that people most often take for text, by their first bytes.
void refuse_binary(std::string_view bytes, const std::string& path) {
  constexpr std::array<std::pair<std::string_view, const char*>, 9> formats{
      {{"PAR1", "a Parquet file; save it as CSV"},
       {"ARROW1", "a Feather file; save it as CSV"},
       {"\x1f\x8b", "gzipped; end its name in .gz"},
       {"PK\x03\x04", "a zip file; unpack it or, for a workbook, end its name in .xlsx"},
       {"\xd0\xcf\x11\xe0", "an old Excel workbook, or one under a password; save it as .xlsx"},
       {"SQLite format 3", "a SQLite database; end its name in .sqlite"},
       {"$FL2", "an SPSS file; end its name in .sav"},
       {"<stata_dta>", "a Stata file; end its name in .dta"},
       {"%PDF-", "a PDF document"}}};
  for (const auto& [start, what] : formats) {
    if (bytes.starts_with(start)) throw Error(fmt::format("{}: not text: it is {}", path, what));
  }
}

/// Checks a piece at a time, so that a large file is never all in memory.
void check_utf8(const FileBytes& file, const std::string& path, const Context& context) {
  constexpr std::size_t piece_size = std::size_t{4} << 20U;
  const std::string_view all = file.bytes;
  const auto character_at = [&](std::size_t at) {
    for (int back = 0; back < 3 && at > 0 && at < all.size() && (static_cast<unsigned char>(all[at]) & 0xC0U) == 0x80;
         ++back)
      --at;
    return at;
  };
  std::vector<std::size_t> faults(all.size() / piece_size + 1, all.size());
  context.parallel_blocks(all.size(), piece_size, [&](std::size_t begin, std::size_t end) {
    const std::string_view piece = all.substr(character_at(begin), character_at(end) - character_at(begin));
    if (const std::size_t valid = std::min(valid_utf8_length(piece), piece.find('\0')); valid < piece.size())
      faults[begin / piece_size] = character_at(begin) + valid;
    file.release(piece);
  });
  if (std::ranges::min(faults) == all.size()) return;
  refuse_binary(all, path);
  if (all[std::ranges::min(faults)] == '\0') {
    throw Error(fmt::format(
        "{}:{}: a NUL byte, which no text has. The file is binary or damaged, or needs `encoding: utf-16le`", path,
        line_at(all, std::ranges::min(faults))));
  }
  throw Error(
      fmt::format("{}:{}: not UTF-8 text. Save it as UTF-8 or, for a table, name its encoding, as in `encoding: "
                  "windows-1252` or `encoding: utf-16`",
                  path, line_at(all, std::ranges::min(faults))));
}

}  // namespace

FileBytes FileBytes::holding(std::string content) {
  const auto owner = std::make_shared<const std::string>(std::move(content));
  return {*owner, owner};
}

void FileBytes::release(std::string_view part) const {
  if (!is_mapped || part.size() < (1U << 16U)) return;
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(part.data()) % static_cast<std::size_t>(getpagesize());
  madvise(const_cast<char*>(part.data()) - into_page, part.size() + into_page, MADV_DONTNEED);
}

void FileBytes::check_unchanged(const std::string& path) const {
  if (has_changed && has_changed()) throw Error(path + ": the file changed while it was read");
}

bool has_extension(const std::string& path, std::string_view extension) {
  return normalized(printable(path), true).ends_with(extension);
}

FileBytes read_file(const std::string& path) {
  if (path == "-") return read_stream(stdin, path);
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail(path);
  if (!S_ISREG(status.st_mode) || status.st_size == 0 || has_extension(path, ".gz"))
    return read_stream(file.get(), path);
  const auto size = static_cast<std::size_t>(status.st_size);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (start == MAP_FAILED) fail(path);
  const auto has_changed = [status, opened = std::shared_ptr<std::FILE>(std::move(file))] {
    struct stat now{};
    return fstat(fileno(opened.get()), &now) != 0 || now.st_size != status.st_size ||
           now.st_mtim.tv_sec != status.st_mtim.tv_sec || now.st_mtim.tv_nsec != status.st_mtim.tv_nsec;
  };
  return {{static_cast<const char*>(start), size},
          std::shared_ptr<void>(start, [size](void* at) { munmap(at, size); }),
          true,
          has_changed};
}

FileBytes read_text_file(const std::string& path, const std::string& encoding, const Context& context) {
  FileBytes file = read_file(path);
  if (normalized(encoding, true) != "utf-8") file = to_utf8(file.bytes, encoding, path);
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (file.bytes.starts_with(byte_order_mark)) file.bytes.remove_prefix(byte_order_mark.size());
  check_utf8(file, path, context);
  return file;
}

std::size_t line_at(std::string_view text, std::size_t position) {
  const std::string_view before = text.substr(0, position);
  return 1 + static_cast<std::size_t>(std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r')));
}

}  // namespace assay
