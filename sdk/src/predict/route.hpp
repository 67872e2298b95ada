#pragma once

#include <assay/model/tree.hpp>

namespace assay {

/// Calls `take(first_row, leaves)` for each block of rows, from several threads.
void route_rows(const Tree& tree, const Table& table, const Context& context,
                const std::function<void(std::size_t, std::span<const std::uint32_t>)>& take);

}  // namespace assay
