#include "algo/parallel/sort_passes.hpp"

namespace lanewise::algo::detail::parallel {

template <class Bits>
Result<void> radix_sort(const Stream& stream, KeyOrder<Bits> order, const BufferSlice<Bits>& in,
                        const BufferSlice<Bits>& out, const Cargo& cargo) {
    const DeviceInfo& device = *LW_TRY(device_of(stream));
    if (in.size() == 0) return {};
    if (takes_one_pass(device)) return sort_in_one_sweep<one_sweep_shape<Bits>>(stream, device, order, in, out, cargo);
    return sort_with_scans(stream, device, order, in, out, cargo);
}

template Result<void> radix_sort(const Stream&, KeyOrder<std::uint8_t>, const BufferSlice<std::uint8_t>&,
                                 const BufferSlice<std::uint8_t>&, const Cargo&);
template Result<void> radix_sort(const Stream&, KeyOrder<std::uint16_t>, const BufferSlice<std::uint16_t>&,
                                 const BufferSlice<std::uint16_t>&, const Cargo&);
template Result<void> radix_sort(const Stream&, KeyOrder<std::uint32_t>, const BufferSlice<std::uint32_t>&,
                                 const BufferSlice<std::uint32_t>&, const Cargo&);
template Result<void> radix_sort(const Stream&, KeyOrder<std::uint64_t>, const BufferSlice<std::uint64_t>&,
                                 const BufferSlice<std::uint64_t>&, const Cargo&);

}  // namespace lanewise::algo::detail::parallel
