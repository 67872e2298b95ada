needs_package(libgvc)
