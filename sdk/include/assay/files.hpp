#pragma once

#include <assay/plugin/context.hpp>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace assay {

/// A file's contents, which stay valid while a copy of this lives.
struct FileBytes {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
  bool is_mapped = false;
  std::function<bool()> has_changed;  ///< Of a mapped file, whose bytes change with it.

  static FileBytes holding(std::string content);
  /// Says that a part will not be read for a while, so that a large file need not stay in memory.
  void release(std::string_view part) const;
  /// Throws an Error if the file was written to since it was opened.
  void check_unchanged(const std::string& path) const;
};

/// Gathers bytes, beyond a few megabytes in a temporary file that has no name.
class Spool {
 public:
  void append(std::string_view bytes);
  std::size_t size() const { return size_; }
  FileBytes finish() &&;

 private:
  void flush();

  std::string waiting_;
  std::size_t size_ = 0;
  std::shared_ptr<std::FILE> file_;
};

/// Throws an Error for a packed file that would grow beyond all real use.
void check_unpacked_size(std::size_t unpacked, std::size_t packed, const std::string& path);

/// Reads a file, a pipe, or for "-" standard input; a .gz file or a stream may be gzipped. Throws an Error that names
/// the file and the cause.
FileBytes read_file(const std::string& path);

/// Whether the name ends so, in any case.
bool has_extension(const std::string& path, std::string_view extension);
/// The contents as checked UTF-8 without a byte-order mark. `encoding` is a name that iconv knows.
FileBytes read_text_file(const std::string& path, const std::string& encoding = "utf-8",
                         const Context& context = Context());

/// The line, counted from 1, of a position in a text whose lines end in LF, CRLF or CR.
std::size_t line_at(std::string_view text, std::size_t position);

}  // namespace assay
