#pragma once
// What the compiler embeds in a host object, and what a launch hands to a kernel.
// The compiler, the launch templates and the runtime all read this one file.

#include <cstddef>
#include <cstdint>

namespace lanewise::detail {

/// Raised whenever a struct here changes, so that a stale object file is refused and not misread.
inline constexpr std::uint32_t abi_version = 3;

inline constexpr std::size_t max_argument_bytes = 4096;
inline constexpr std::uint32_t max_group_size = 1024;

/// The start of every argument block. The runtime fills it.
struct LaunchHeader {
    /// On a GPU, the address of the stream's 64-bit fault word. A thread that faults stores
    /// `image_tag << 32 | site` there, unless the word is already set.
    std::uint64_t fault_address;
    std::uint32_t image_tag;
    std::uint32_t count;  ///< Indices, or groups.
};

/// A view in an argument block. The runtime fills `address`.
struct ViewSlot {
    std::uint64_t address;
    std::uint64_t count;  ///< Elements.
};

enum class Access : std::uint32_t { read, write, disjoint };

/// A place where a kernel can fault. Sites are numbered from 1; 0 means no fault.
struct FaultSite {
    const char* file;
    const char* what;  ///< "an index is out of range".
    std::uint32_t line;
    std::uint32_t column;
};

enum class ImageKind : std::uint32_t { ptx, cpu, wgsl, check };

/// An image's `level` on the CPU. A processor runs the highest that it supports.
enum class CpuLevel : std::uint32_t {
    baseline,  ///< x86-64, or NEON.
    avx2,      ///< x86-64-v3.
    avx512,    ///< x86-64-v4.
};

/// Runs the indices, or the groups, from `first` up to `last`, and returns a fault site.
/// `scratch` is `memory_bytes` long, and then the launch's dynamic shared memory follows. It is aligned to 64, and used
/// by no other call at the same time.
using CpuEntry = std::uint32_t (*)(const void* arguments, std::uint32_t first, std::uint32_t last, void* scratch);

/// The image calls wait_for_previous_launch, so it may start before the launch ahead of it has ended.
inline constexpr std::uint32_t image_overlaps_previous = 1;
/// The PTX runs on compute capability `level` alone (sm_90a), not on later ones.
inline constexpr std::uint32_t image_exact_architecture = 2;
/// The launch's dynamic shared memory follows the image's `memory_bytes`.
inline constexpr std::uint32_t image_has_dynamic_shared = 4;
/// The image has a grid barrier, so all of a launch's groups must run at once.
inline constexpr std::uint32_t image_is_cooperative = 8;

/// What the runtime puts in a ViewSlot that is none of the launch's arguments.
enum class Supply : std::uint32_t {
    global,        ///< The device's instance of a Global,
    constant,      ///< or of a Constant.
    log,           ///< The stream's print log.
    grid,          ///< The stream's word for grid barriers. On the CPU, `address` is that of a CpuGrid instead.
    shared_bytes,  ///< No memory: `count` is the size of the launch's dynamic shared memory.
};

struct HiddenArgument {
    const void* variable;  ///< The host's Global or Constant, which is just its initial value,
    std::uint64_t bytes;   ///< and its size.
    Supply supply;
};

enum class PrintStyle : std::uint32_t { line, printf };

/// A place where a kernel prints. Sites are numbered from 1.
struct PrintSite {
    const char* format;  ///< As for `print`, or as for `printf` with no length modifiers.
    const char* kinds;   ///< A PrintKind for each value.
    PrintStyle style;
};

/// Their slots follow each other at the end of the argument block.
struct HiddenArguments {
    const HiddenArgument* arguments;
    const PrintSite* prints;
    std::uint32_t count;
    std::uint32_t print_count;
    std::uint32_t first_slot;
};

/// The start of a print log. Lines follow in words: the image's tag, the site, and the values, of which a text is its
/// length and then its bytes. A tag of 0 ends the lines early.
struct LogHeader {
    std::uint32_t used_words;  ///< It may pass `log_words`.
    std::uint32_t dropped_low;
    std::uint32_t dropped_high;
    std::uint32_t padding;
};

inline constexpr std::size_t log_bytes = 4 << 20;
inline constexpr std::uint32_t log_words = (log_bytes - sizeof(LogHeader)) / 4;
inline constexpr std::uint32_t max_printed_text_bytes = 1024;

/// The groups of a cooperative launch on the CPU.
struct CpuGrid {
    std::uint32_t (*meet)(CpuGrid* grid);  ///< As lanewise_meet_groups.
};

/// A kernel as built for one target.
struct KernelImage {
    const void* code;     ///< PTX or WGSL that ends in a zero, or a CpuEntry. Null where `refusal` is set.
    const char* refusal;  ///< Why the kernel cannot exist on this target.
    const FaultSite* sites;
    std::uint32_t site_count;
    ImageKind kind;
    std::uint32_t level;  ///< The compute capability times ten, or a CpuLevel.
    std::uint32_t flags;
    std::uint32_t memory_bytes;       ///< Dynamic shared memory for PTX; all of it for WGSL; scratch on the CPU.
    std::uint32_t threads_per_group;  ///< On a GPU, the size of a group.
    std::uint32_t indices_per_group;  ///< On a GPU, for a launch over indices: how many of them one group covers.
    std::uint32_t ptx_version;        ///< Times ten: 78 for `.version 7.8`.
    const HiddenArguments* hidden;    ///< Null for most kernels.
    std::uint32_t cluster_size;       ///< The groups in each of its clusters; 0 where it has none.
};

struct KernelInfo {
    std::uint32_t version;  ///< abi_version.
    std::uint32_t image_count;
    const KernelImage* images;
    const char* name;    ///< For people.
    const char* symbol;  ///< The entry's name in its PTX.
};

}  // namespace lanewise::detail
