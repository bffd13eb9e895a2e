package org.lanewise.snowglobe;

import android.view.Surface;

/** The C++ class SnowGlobe, through bridge.cc. Its errors are thrown as IllegalStateException. */
final class Globe {
    static {
        System.loadLibrary("snow_globe_jni");
    }

    private Globe() {}

    static native long create();
    static native void destroy(long globe);
    static native void attach(long globe, Surface surface);
    static native void detach(long globe);
    static native void turn(long globe, float rightward, float downward);
    static native void draw(long globe, int width, int height, double seconds);
}
