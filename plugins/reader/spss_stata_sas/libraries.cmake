needs_library(readstat)
