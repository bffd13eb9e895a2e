// `lanewise view`: a scene in a window.

#include "cli/command.hpp"
#include "cli/stopwatch.hpp"
#include "cli/view/exhibit.hpp"
#include "message/message.hpp"

#include <cstdio>
#include <utility>

namespace lanewise::cli {
namespace {

constexpr const char* controls = R"(Controls:
  Left drag, arrows         Orbit
  Right or middle drag      Pan; so do the left button and the arrows with shift
  Wheel, + and -            Zoom
  F, Home                   Frame the scene from this side, or from the first
  C                         The scene's next camera
  N, P                      The next clip, or the one before
  Space                     Pause or play
  Drop a file               Show that scene
  Escape, Q                 Quit)";

bool asks_to_quit(const input::Event& event) {
    const auto* key = std::get_if<input::Key>(&event);
    return std::holds_alternative<input::Close>(event) ||
           (key != nullptr && key->pressed && (key->name == "escape" || key->name == "q"));
}

class Viewer {
public:
    Viewer(ShotSettings settings, Device device, gfx::Environment environment, std::unique_ptr<Exhibit> exhibit,
           Window window)
        : settings_(std::move(settings)),
          device_(std::move(device)),
          environment_(std::move(environment)),
          exhibit_(std::move(exhibit)),
          window_(std::move(window)) {}

    Result<void> run() {
        while (true) {
            const bool was_moving = exhibit_->is_moving();
            bool changed = was_moving;
            const std::vector<input::Event> events = was_moving ? window_.poll() : window_.wait();
            if (!was_moving) since_frame_ = {};
            for (const input::Event& event : events) {
                if (asks_to_quit(event)) return {};
                changed |= LW_TRY(handle(event));
            }
            if (changed) LW_TRY(draw());
            show_title(complaint_.empty() ? exhibit_->caption() : complaint_);
        }
    }

private:
    /// Whether the event changes the picture.
    Result<bool> handle(const input::Event& event) {
        if (std::holds_alternative<input::Redraw>(event)) return true;
        if (const auto* drop = std::get_if<input::Drop>(&event)) return take(*drop);
        const bool changed = LW_TRY(exhibit_->handle(event, window_.size()));
        if (changed) complaint_.clear();
        return changed;
    }

    /// A scene may be dropped along with its buffers and images, in any order.
    bool take(const input::Drop& drop) {
        std::vector<Error> errors;
        for (const std::filesystem::path& file : drop.files) {
            show_title(text("Loading {}", file.filename().string()));
            Result<std::unique_ptr<Exhibit>> loaded = load(file);
            since_frame_ = {};
            if (loaded) {
                exhibit_ = std::move(*loaded);
                complaint_.clear();
                return true;
            }
            errors.push_back(loaded.error());
        }
        for (const Error& error : errors) std::fprintf(stderr, "lanewise: error: %s\n", error.message().c_str());
        complaint_ = errors.front().message();
        return false;
    }

    Result<std::unique_ptr<Exhibit>> load(const std::filesystem::path& file) {
        ShotSettings settings = settings_;
        settings.files.scene = file.string();
        // These were about the first scene.
        settings.clip = settings.camera = "";
        settings.time = 0;
        auto exhibit = LW_TRY(Exhibit::create({device_, environment_, LW_TRY(read_scene(settings.files))}, settings));
        // Some faults show only as its pipelines are compiled.
        LW_TRY(exhibit->draw(LW_TRY(window_.acquire()), 0));
        return exhibit;
    }

    Result<void> draw() {
        const double seconds = std::exchange(since_frame_, {}).seconds();
        const Result<void> drawn = exhibit_->draw(LW_TRY(window_.acquire()), seconds);
        if (drawn) {
            has_drawn_ = true;
            return window_.present();
        }
        if (!has_drawn_ || drawn.error().kind() == ErrorKind::device_lost) return drawn;
        // Such as a camera of the scene that is scaled flat. The user can go on to another.
        if (std::exchange(complaint_, drawn.error().message()) != complaint_) {
            std::fprintf(stderr, "lanewise: error: %s\n", complaint_.c_str());
        }
        return window_.present();
    }

    void show_title(const std::string& title) {
        if (title != std::exchange(title_, title)) window_.set_title(title + " - Lanewise");
    }

    ShotSettings settings_;
    Device device_;
    gfx::Environment environment_;
    std::unique_ptr<Exhibit> exhibit_;
    Window window_;
    Stopwatch since_frame_;
    bool has_drawn_ = false;
    std::string title_;
    std::string complaint_;  ///< In the title until the user does something else.
};

Result<void> view_file(const ShotSettings& settings) {
    const PictureSize size = LW_TRY(shot_of(settings)).size;
    OpenScene open = LW_TRY(open_scene(settings.files));
    const Device device = open.device;
    const gfx::Environment environment = open.environment;
    std::unique_ptr<Exhibit> exhibit = LW_TRY(Exhibit::create(std::move(open), settings));
    Result<Window> window = Window::open(device, {.width = size.width, .height = size.height});
    if (window) return Viewer(settings, device, environment, std::move(exhibit), std::move(*window)).run();
    if (window.error().kind() != ErrorKind::not_found) return std::unexpected(window.error());
    return failure(ErrorKind::not_found, "{}. 'lanewise render' draws without a window", window.error().message());
}

}  // namespace

Command view_command() {
    const auto settings = std::make_shared<ShotSettings>();
    settings->files.scene_is_optional = true;
    std::vector<Option> options{
        {.names = "SCENE", .help = "A glTF, GLB or OBJ file; or drop one later", .value = &settings->files.scene},
    };
    options.append_range(shot_options(*settings));
    return {
        .name = "view",
        .help = "Show a scene in a window",
        .options = std::move(options),
        .run = [settings] { return view_file(*settings); },
        .footer = controls,
    };
}

}  // namespace lanewise::cli
