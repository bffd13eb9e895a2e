// A cubin is an ELF file. Each entry is a function symbol with a flag, and the section ".nv.info.SYMBOL" holds its
// attributes. NVIDIA does not document those, so their sum is checked before they are believed.

#include "formats/byte_reader.hpp"
#include "runtime/cuda/raw/code.hpp"
#include "runtime/cuda/raw/elf.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace lanewise::cuda {
namespace {

using Bytes = std::span<const std::byte>;

constexpr std::uint16_t cuda_machine = 190;
constexpr unsigned char entry_flag = 0x10;
/// From this version of the ABI on, the architecture is in the second byte of the flags, and not in the first.
constexpr unsigned char first_abi_with_moved_architecture = 8;

/// Each attribute starts with one of these. With `sized_format`, `value` is the length of the data that follows.
struct AttributeHead {
    std::uint8_t format;
    std::uint8_t attribute;
    std::uint16_t value;
};
constexpr std::uint8_t sized_format = 4;
constexpr std::uint8_t required_block_attribute = 0x10;
constexpr std::uint8_t parameter_attribute = 0x17;
constexpr std::uint8_t parameter_bytes_attribute = 0x19;
constexpr std::uint8_t large_parameter_attribute = 0x45;  ///< Where the parameters take over 4 KiB.

struct ParameterRecord {
    std::uint32_t index;
    std::uint16_t ordinal;
    std::uint16_t offset;
    std::uint32_t size_and_flags;
};

class ElfFile {
public:
    ElfFile(Bytes bytes, const std::string& name) : bytes_(bytes), name_(name) {}

    [[nodiscard]] Result<Bytes> range(std::uint64_t offset, std::uint64_t size, std::string_view what) const {
        formats::ByteReader reader(bytes_, name_);
        LW_TRY(reader.take(offset, text("what comes before {}", what)));
        return reader.take(size, what);
    }

    template <class T>
    [[nodiscard]] Result<std::vector<T>> table(std::uint64_t offset, std::uint64_t count, std::string_view what) const {
        const Bytes data = LW_TRY(range(offset, std::min<std::uint64_t>(count, most_code_bytes) * sizeof(T), what));
        std::vector<T> rows(count);
        std::ranges::copy(data, std::as_writable_bytes(std::span(rows)).begin());
        return rows;
    }

    /// Empty for a section that only reserves memory.
    [[nodiscard]] Result<Bytes> contents(const elf::Section& section) const {
        // Relocatable code has section types of NVIDIA's own for its global, local and shared variables.
        const bool only_reserves =
            section.type == elf::reserving_section || section.type == elf::unused_section ||
            section.type == elf::first_vendor_section + 7 || section.type == elf::first_vendor_section + 9 ||
            section.type == elf::first_vendor_section + 10 || section.type == elf::first_vendor_section + 21;
        return only_reserves ? Bytes() : range(section.offset, section.size, "a section");
    }

    [[nodiscard]] Result<std::string_view> string(std::span<const elf::Section> sections, std::size_t table,
                                                  std::size_t offset) const {
        const Bytes data = table < sections.size() ? LW_TRY(contents(sections[table])) : Bytes();
        const std::string_view letters(reinterpret_cast<const char*>(data.data()), data.size());
        const std::size_t end = letters.find('\0', offset);
        if (end == std::string_view::npos) {
            return failure(ErrorKind::bad_data, "{}: corrupt: a name lies outside its table", name_);
        }
        return letters.substr(offset, end - offset);
    }

private:
    Bytes bytes_;
    const std::string& name_;
};

Result<void> read_attributes(formats::ByteReader reader, Entry& entry) {
    std::map<std::size_t, std::uint32_t> sizes;
    std::uint32_t declared_end = 0;
    std::uint32_t end = 0;
    while (reader.remaining() > 0) {
        const auto head = LW_TRY(reader.read<AttributeHead>("an attribute"));
        const Bytes data = LW_TRY(reader.take(head.format == sized_format ? head.value : 0, "an attribute"));
        const bool is_large = head.attribute == large_parameter_attribute;
        if (head.attribute == parameter_bytes_attribute) declared_end = head.value;
        if (head.attribute == required_block_attribute && data.size() == sizeof(Dim3)) {
            entry.required_block = formats::load<Dim3>(data.data());
        }
        if ((is_large || head.attribute == parameter_attribute) && data.size() == sizeof(ParameterRecord)) {
            const auto record = formats::load<ParameterRecord>(data.data());
            const std::uint32_t bytes = is_large ? record.size_and_flags & 0xFFFF : record.size_and_flags >> 18;
            sizes[record.ordinal] = bytes;
            end = std::max(end, record.offset + bytes);
        }
    }
    for (const auto [ordinal, bytes] : sizes) entry.parameters.push_back({.bytes = bytes});
    if (end != declared_end || (!sizes.empty() && sizes.rbegin()->first + 1 != sizes.size())) {
        entry.refusal = "the cubin lists its parameters in a form that is not known; load its PTX instead";
    }
    return {};
}

}  // namespace

Result<Code> read_cubin(std::string_view bytes, const std::string& name) {
    const ElfFile file(std::as_bytes(std::span(bytes)), name);
    const elf::Header header = LW_TRY(file.table<elf::Header>(0, 1, "the ELF header")).front();
    if (header.machine != cuda_machine || header.word_class != elf::class_of_64_bits) {
        return failure(ErrorKind::bad_data, "{}: is an ELF file, but not a 64-bit cubin; build it with `nvcc -cubin`",
                       name);
    }
    const auto sections =
        LW_TRY(file.table<elf::Section>(header.sections_offset, header.section_count, "the section table"));
    for (const elf::Segment& segment :
         LW_TRY(file.table<elf::Segment>(header.segments_offset, header.segment_count, "the segment table"))) {
        LW_TRY(file.range(segment.offset, segment.file_size, "a segment"));
    }
    std::unordered_map<std::string_view, Bytes> by_name;
    for (const elf::Section& section : sections) {
        const std::string_view section_name = LW_TRY(file.string(sections, header.section_of_names, section.name));
        by_name[section_name] = LW_TRY(file.contents(section));
    }
    const auto symbols = std::ranges::find(sections, elf::symbol_section, &elf::Section::type);
    if (symbols == sections.end()) return failure(ErrorKind::bad_data, "{}: corrupt: the cubin has no symbols", name);

    const int shift = header.abi_version >= first_abi_with_moved_architecture ? 8 : 0;
    Code code{.image = std::string(bytes), .architecture = text("sm_{}", header.flags >> shift & 0xFF)};
    for (const elf::Symbol& symbol :
         LW_TRY(file.table<elf::Symbol>(symbols->offset, symbols->size / sizeof(elf::Symbol), "the symbols"))) {
        if (!symbol.is_defined_function() || (symbol.other & entry_flag) == 0) {
            continue;
        }
        Entry entry{.symbol = std::string(LW_TRY(file.string(sections, symbols->link, symbol.name)))};
        const auto attributes = by_name.find(".nv.info." + entry.symbol);
        if (attributes == by_name.end()) {
            entry.refusal = "the cubin does not list its parameters; load its PTX instead";
        } else {
            LW_TRY(read_attributes({attributes->second, name}, entry));
        }
        code.entries.push_back(std::move(entry));
    }
    return code;
}

}  // namespace lanewise::cuda
