// The native methods of Globe.java.

#include "org_lanewise_snowglobe_Globe.h"
#include "snow_globe.hpp"

#include <android/native_window_jni.h>

namespace lw = lanewise;

namespace {

using Window = std::unique_ptr<ANativeWindow, decltype(&ANativeWindow_release)>;

struct App {
    /// First, so that it outlives the globe's surface.
    Window window{nullptr, ANativeWindow_release};
    SnowGlobe globe;
};

App& app_of(jlong handle) { return *reinterpret_cast<App*>(handle); }

template <class T>
void throw_if_failed(JNIEnv* java, const lw::Result<T>& outcome) {
    if (outcome) return;
    java->ThrowNew(java->FindClass("java/lang/IllegalStateException"), outcome.error().message().c_str());
}

lw::Result<jlong> create_app() {
    SnowGlobe globe = LW_TRY(SnowGlobe::create(LW_TRY(lw::Device::open("webgpu"))));
    return reinterpret_cast<jlong>(new App{.globe = std::move(globe)});
}

}  // namespace

jlong Java_org_lanewise_snowglobe_Globe_create(JNIEnv* java, jclass) {
    const lw::Result<jlong> handle = create_app();
    throw_if_failed(java, handle);
    return handle ? *handle : 0;
}

void Java_org_lanewise_snowglobe_Globe_destroy(JNIEnv*, jclass, jlong handle) { delete reinterpret_cast<App*>(handle); }

void Java_org_lanewise_snowglobe_Globe_attach(JNIEnv* java, jclass, jlong handle, jobject surface) {
    App& app = app_of(handle);
    Window window(ANativeWindow_fromSurface(java, surface), ANativeWindow_release);
    throw_if_failed(java, app.globe.attach(lw::gfx::AndroidWindow{window.get()}));
    app.window = std::move(window);
}

void Java_org_lanewise_snowglobe_Globe_detach(JNIEnv* java, jclass, jlong handle) {
    App& app = app_of(handle);
    throw_if_failed(java, app.globe.detach());
    app.window.reset();
}

void Java_org_lanewise_snowglobe_Globe_turn(JNIEnv*, jclass, jlong handle, jfloat rightward, jfloat downward) {
    app_of(handle).globe.turn(rightward, downward);
}

void Java_org_lanewise_snowglobe_Globe_draw(JNIEnv* java, jclass, jlong handle, jint width, jint height,
                                            jdouble seconds) {
    throw_if_failed(java, app_of(handle).globe.draw(width, height, seconds));
}
