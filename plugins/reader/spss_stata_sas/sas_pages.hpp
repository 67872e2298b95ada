#pragma once

#include <string>

/// Throws an Error for a SAS data set in which rows were deleted in place, since ReadStat would read them as data.
void refuse_deleted_rows(const std::string& path);
