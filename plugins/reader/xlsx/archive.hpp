#pragma once

#include <assay/files.hpp>
#include <functional>

struct zip;

namespace csv {

/// An XML element as it opens or, with its text, as it closes. Names are without their namespaces.
struct Element {
  std::string_view name;
  const char** attributes = nullptr;
  std::string_view text;

  bool opens(std::string_view wanted) const { return attributes != nullptr && name == wanted; }
  bool closes(std::string_view wanted) const { return attributes == nullptr && name == wanted; }
  std::string operator[](std::string_view attribute) const;
};

/// A zip file of XML parts.
class Archive {
 public:
  explicit Archive(const std::string& path);
  /// Does nothing for a part that is not there.
  void parse(const std::string& part, const std::function<void(const Element&)>& visit) const;

 private:
  std::string path_;
  assay::FileBytes file_;
  std::shared_ptr<zip> zip_;
};

}  // namespace csv
