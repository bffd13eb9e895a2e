#pragma once
// The parts of a 64-bit ELF file that a cubin uses. Only some systems have <elf.h>.

#include <cstdint>

namespace lanewise::cuda::elf {

struct Header {
    std::uint8_t magic[4], word_class, byte_order, format_version, system, abi_version, padding[7];
    std::uint16_t type, machine;
    std::uint32_t version;
    std::uint64_t entry, segments_offset, sections_offset;
    std::uint32_t flags;
    std::uint16_t size, segment_size, segment_count, section_size, section_count, section_of_names;
};

struct Segment {
    std::uint32_t type, flags;
    std::uint64_t offset, address, physical_address, file_size, memory_size, alignment;
};

struct Section {
    std::uint32_t name, type;
    std::uint64_t flags, address, offset, size;
    std::uint32_t link, info;
    std::uint64_t alignment, entry_size;
};

struct Symbol {
    std::uint32_t name;
    std::uint8_t info, other;
    std::uint16_t section;
    std::uint64_t value, size;

    [[nodiscard]] bool is_defined_function() const { return (info & 15) == 2 && section != 0; }
};

static_assert(sizeof(Header) == 64 && sizeof(Segment) == 56 && sizeof(Section) == 64 && sizeof(Symbol) == 24);

inline constexpr std::uint8_t class_of_64_bits = 2;
inline constexpr std::uint32_t unused_section = 0, symbol_section = 2, reserving_section = 8,
                               first_vendor_section = 0x70000000;

}  // namespace lanewise::cuda::elf
