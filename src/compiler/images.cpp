#include "compiler/images.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/simplify/specialise.hpp"
#include "compiler/targets.hpp"
#include "compiler/verify/verify.hpp"
#include "message/message.hpp"

#include <map>

namespace lanewise::compiler {

namespace {

bool overlaps_launches(llvm::Module& module) {
    return !calls_to(module, Placeholder::wait_for_previous_launch).empty() ||
           !calls_to(module, Placeholder::allow_next_launch).empty();
}

Diagnostic diagnostic_for(const Error& error, const Launch& launch) {
    Diagnostic diagnostic{.location = error.location().value_or(launch.location), .message = error.message()};
    // The message of an error with a location begins with that location.
    const std::size_t end = diagnostic.message.find(": ", diagnostic.location.file.size());
    if (diagnostic.message.starts_with(diagnostic.location.file) && end != std::string::npos) {
        diagnostic.message.erase(0, end + 2);
    }
    return diagnostic;
}

class ImageBuilder {
public:
    ImageBuilder(const llvm::Module& flattened, const Launch& launch, const BackEnd& back_end)
        : launch_(launch),
          back_end_(back_end),
          isolated_(isolate_kernel(flattened, launch)),
          queried_(queried_features(*isolated_)),
          distinguishing_(queried_ | (overlaps_launches(*isolated_) ? feature_bit(target::Feature::sm_90) : 0)) {}

    BuiltKernel build(llvm::ArrayRef<Target> targets) && {
        for (const Target& target : targets) {
            if (!built_.failed && !is_served(target)) add_image(target);
        }
        for (Diagnostic& diagnostic : built_.diagnostics) {
            diagnostic.notes.push_back({launch_.location, "the kernel is launched here"});
        }
        return std::move(built_);
    }

private:
    [[nodiscard]] bool is_served(const Target& target) const {
        if (target.kind != detail::ImageKind::ptx || built_.images.empty()) return false;
        const TargetImage& below = built_.images.back();
        return below.target.kind == target.kind && below.refusal.empty() &&
               ((below.target.features ^ target.features) & distinguishing_) == 0;
    }

    Variant& variant_for(const Target& target) {
        const std::uint32_t features = target.features & queried_;
        const Accesses accesses = target.kind == detail::ImageKind::check ? Accesses::pinned : Accesses::free;
        const auto [known, is_new] = variants_.try_emplace({features, accesses});
        if (is_new) known->second = specialise_kernel(*isolated_, launch_, features, accesses);
        return known->second;
    }

    void add_image(const Target& target) {
        const Variant& variant = variant_for(target);
        for (const std::uint32_t features : variant.only) {
            if ((features & target.features) != 0) continue;
            built_.images.push_back({target, {}, text("it is built only for {}", describe_features(features))});
            return;
        }
        if (!variant.errors.empty()) return fail(variant.errors);
        if (auto foreign = find_foreign_instruction(*variant.kernel.entry, target))
            return refuse(target, variant, *foreign);

        Result<Image> image = back_end_(copy_of(variant.kernel), target);
        if (image) {
            image->hidden = variant.kernel.hidden;
            image->flags |= variant.kernel.flags;
            built_.images.push_back({target, std::move(*image), {}});
        } else if (image.error().kind() == ErrorKind::unsupported) {
            refuse(target, variant, diagnostic_for(image.error(), launch_));
        } else {
            fail({diagnostic_for(image.error(), launch_)});
        }
    }

    void refuse(const Target& target, const Variant& variant, Diagnostic reason) {
        built_.images.push_back(
            {target, {}, text("{} ({}:{})", reason.message, reason.location.file, reason.location.line)});
        if (!variant.only.empty() || !built_.diagnostics.empty()) return;
        reason.severity = Diagnostic::Severity::warning;
        reason.message = text("this kernel is not built for {}: {}", target.name, reason.message);
        built_.diagnostics.push_back(std::move(reason));
    }

    void fail(std::vector<Diagnostic> errors) {
        built_.diagnostics = std::move(errors);
        built_.failed = true;
    }

    const Launch& launch_;
    const BackEnd& back_end_;
    std::unique_ptr<llvm::Module> isolated_;
    std::uint32_t queried_;
    std::uint32_t distinguishing_;  ///< The features that make one PTX image differ from another.
    std::map<std::pair<std::uint32_t, Accesses>, Variant> variants_;
    BuiltKernel built_;
};

}  // namespace

BuiltKernel build_images(const llvm::Module& flattened, const Launch& launch, llvm::ArrayRef<Target> targets,
                         const BackEnd& back_end) {
    return ImageBuilder(flattened, launch, back_end).build(targets);
}

}  // namespace lanewise::compiler
