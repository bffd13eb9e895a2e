#include "nn/kernels/elementwise.hpp"

#include "nn/kernels/chain_code.hpp"

#include <algorithm>

namespace lanewise::nn::detail {
namespace {

template <std::uint32_t Width>
void run_elements(Index index, ChainCode code, Bytes first, Bytes second, Bytes third, Bytes fourth,
                  Slice<std::byte> result) {
    code.run<Width, 0>(index * Width, {first, second, third, fourth}, result);
}

}  // namespace

ChainCode::ChainCode(const Chain& chain, std::span<const Array> operands, const Array& result)
    : link_count_(chain.links.size()), operand_count_(operands.size()), result_type_(result.type) {
    const std::span sources(sources_, operands.size());
    for (std::size_t i = 0; i < sources.size(); ++i)
        sources[i] = {{.offset = chain.operands[i].offset}, operands[i].type};
    for (std::size_t axis = result.shape.size(); axis-- > 0;) {
        const auto size = static_cast<std::uint32_t>(result.shape[axis]);
        if (size == 1) continue;
        bool goes_on = rank_ > 0;
        for (std::size_t i = 0; goes_on && i < sources.size(); ++i) {
            goes_on =
                chain.operands[i].strides[axis] == sources[i].reading.strides[rank_ - 1] * sizes_[rank_ - 1].value();
        }
        if (!goes_on) {
            for (std::size_t i = 0; i < sources.size(); ++i)
                sources[i].reading.strides[rank_] = chain.operands[i].strides[axis];
            ++rank_;
        }
        sizes_[rank_ - 1] = lanewise::detail::Divisor(sizes_[rank_ - 1].value() * size);
    }
    is_wide_ = sizes_[0].value() % wide == 0 && std::ranges::all_of(sources, [](const Source& source) {
                   const auto& [strides, offset] = source.reading;
                   const auto is_whole = [](std::uint32_t stride) { return stride % wide == 0; };
                   return strides[0] == 0 || (strides[0] == 1 && is_whole(offset) &&
                                              std::all_of(strides.begin() + 1, strides.end(), is_whole));
               });
    for (std::size_t i = 0; i < chain.links.size(); ++i) {
        const Link& link = chain.links[i];
        links_ |= std::uint64_t{std::to_underlying(link.function) | (link.takes_operand ? takes_operand : 0)} << 8 * i;
        constants_[i] = link.constant;
        if (link.function == Function::minus_label && std::fmod(link.constant, wide) != 0) is_wide_ = false;
    }
}

Result<void> run_chain(const Stream& stream, const Chain& chain, std::span<const Array> operands, const Array& result) {
    const ChainCode code(chain, operands, result);
    return with_width(code.is_wide() ? wide : 1, [&]<std::uint32_t Width>() -> Result<void> {
        return stream.launch(count_of(result.shape) / Width, kernel<run_elements<Width>>, code, operands[0].bytes,
                             LW_TRY(operand_bytes(operands, 1)), LW_TRY(operand_bytes(operands, 2)),
                             LW_TRY(operand_bytes(operands, 3)), result.bytes);
    });
}

}  // namespace lanewise::nn::detail
