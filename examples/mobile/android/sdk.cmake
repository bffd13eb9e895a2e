# Finds a JDK, and the newest platform and build tools of the SDK at ANDROID_HOME. Sets `android_jar`.

function(newest_in_sdk result pattern)
    file(GLOB found "$ENV{ANDROID_HOME}/${pattern}")
    if(NOT found)
        message(FATAL_ERROR "ANDROID_HOME is '$ENV{ANDROID_HOME}', which has no ${pattern}. "
            "Set it to an Android SDK that has a platform and build tools.")
    endif()
    list(SORT found COMPARE NATURAL ORDER DESCENDING)
    list(GET found 0 newest)
    set(${result} ${newest} PARENT_SCOPE)
endfunction()

newest_in_sdk(android_jar platforms/android-*/android.jar)
newest_in_sdk(build_tools build-tools/*)
foreach(program aapt2 apksigner d8 jar javac keytool zipalign)
    string(TOUPPER LANEWISE_${program} variable)
    find_program(${variable} ${program} HINTS ${build_tools} $ENV{JAVA_HOME}/bin NO_CMAKE_FIND_ROOT_PATH REQUIRED)
endforeach()
