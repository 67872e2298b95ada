needs_package(sqlite3)
