#include <lanewise/nn/idx.hpp>

#include "formats/idx.hpp"

namespace lanewise::nn {

Result<Idx> read_idx(const std::filesystem::path& file) {
    formats::IdxArray array = LW_TRY(formats::read_idx(file));
    return Idx{{array.sizes.begin(), array.sizes.end()}, std::move(array.values)};
}

}  // namespace lanewise::nn
