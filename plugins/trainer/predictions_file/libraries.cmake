needs_library(csv)
