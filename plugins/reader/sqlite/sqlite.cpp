#include <fmt/format.h>
#include <sqlite3.h>

#include <assay/plugin.hpp>
#include <assay/stored_source.hpp>
#include <filesystem>

namespace {

using namespace assay;
using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

class Database {
 public:
  explicit Database(const std::string& path) {
    sqlite3* opened = nullptr;
    // An absolute path is never taken for a URI with options.
    const int status = sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
    handle_.reset(opened, sqlite3_close_v2);
    if (status != SQLITE_OK) fail();
    sqlite3_busy_timeout(opened, 5000);
    sqlite3_limit(opened, SQLITE_LIMIT_ATTACHED, 0);
  }

  Statement prepare(const std::string& query) const {
    sqlite3_stmt* prepared = nullptr;
    const char* rest = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), query.c_str(), -1, &prepared, &rest) != SQLITE_OK) fail();
    Statement statement(prepared, sqlite3_finalize);
    if (!statement || sqlite3_stmt_readonly(prepared) == 0 || sqlite3_column_count(prepared) == 0 ||
        !trimmed(rest).empty())
      throw Error("the query must be one SELECT");
    return statement;
  }

  bool step(const Statement& statement) const {
    const int status = sqlite3_step(statement.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) fail();
    return status == SQLITE_ROW;
  }

 private:
  [[noreturn]] void fail() const { throw Error(sqlite3_errmsg(handle_.get())); }
  std::shared_ptr<sqlite3> handle_;
};

std::string_view text_at(const Statement& statement, int column) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement.get(), column));
  return {text, static_cast<std::size_t>(sqlite3_column_bytes(statement.get(), column))};
}

std::string whole_table(const Database& database, const Value& wanted) {
  std::vector<std::string> names;
  for (const Statement list = database.prepare(
           "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'");
       database.step(list);)
    names.emplace_back(text_at(list, 0));
  const std::vector<std::size_t> found = find_names(wanted.is_null() ? "*" : wanted.text(), names);
  if (found.size() != 1)
    throw Error(fmt::format("name one of its tables ({}), as in `reader: {{sqlite: {{table: NAME}}}}`",
                            names.empty() ? "it has none" : short_list(names)));
  const std::unique_ptr<char, void (*)(void*)> query(sqlite3_mprintf("SELECT * FROM \"%w\"", names[found[0]].c_str()),
                                                     sqlite3_free);
  return query.get();
}

class Sqlite final : public Reader {
 public:
  static Description describe() {
    return {.name = "sqlite",
            .summary = "Reads a table or a query from a SQLite database, which it opens read-only.",
            .extensions = {".sqlite", ".sqlite3", ".db"},
            .parameters = {text("table", {}, "A table or a view. By default, the only one."),
                           text("query", {}, "A SELECT, in place of a table.")}};
  }
  explicit Sqlite(const Parameters& parameters) : table_(parameters["table"]), query_(parameters["query"]) {
    if (!table_.is_null() && !query_.is_null()) throw Error("give a \"table\" or a \"query\", not both");
  }

  std::unique_ptr<Source> open(const std::string& path, Context& /*context*/) const override try {
    const Database database(path);
    const Statement rows = database.prepare(query_.is_null() ? whole_table(database, table_) : query_.text());
    std::vector<std::string> names;
    for (int i = 0; i < sqlite3_column_count(rows.get()); ++i) names.emplace_back(sqlite3_column_name(rows.get(), i));
    auto source = std::make_unique<StoredSource>(names);
    for (std::size_t row = 1; database.step(rows); source->end_row(row++)) {
      for (int i = 0; i < std::ssize(names); ++i) {
        const int type = sqlite3_column_type(rows.get(), i);
        if (type == SQLITE_BLOB)
          throw Error(fmt::format("column \"{}\" holds binary data; leave it out with a `query`", names[i]));
        // A double would round an integer of over 15 digits.
        if (type == SQLITE_FLOAT || (type == SQLITE_INTEGER && std::abs(sqlite3_column_double(rows.get(), i)) < 1e15))
          source->add_number(sqlite3_column_double(rows.get(), i));
        else
          source->add_text(text_at(rows, i));
      }
    }
    source->finish();
    return source;
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }

 private:
  Value table_;
  Value query_;
};

}  // namespace

ASSAY_PLUGIN(Sqlite)
