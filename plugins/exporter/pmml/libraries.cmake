needs_package(pugixml)
