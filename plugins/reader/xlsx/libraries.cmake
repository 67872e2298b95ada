needs_library(csv)
needs_package(libzip)
needs_package(expat)
# A sheet's layout is read as a CSV file's is.
foreach(shared csv_source layout records summary_rows)
  list(APPEND sources ${folder}/../csv/${shared}.cpp)
endforeach()
