# Builds bin/snow_globe.apk with the SDK's own programs, and no Gradle.

include(sdk.cmake)
set(sources Globe.java GlobeActivity.java GlobeView.java)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(header ${CMAKE_CURRENT_BINARY_DIR}/org_lanewise_snowglobe_Globe.h)
add_custom_command(OUTPUT classes.jar ${header} DEPENDS ${sources} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -rf classes
    COMMAND ${LANEWISE_JAVAC} --release 8 -Xlint:-options -classpath ${android_jar} -d classes -h . ${sources}
    COMMAND ${LANEWISE_JAR} --create --file classes.jar -C classes .)

add_library(snow_globe_jni SHARED bridge.cc ${header})
target_include_directories(snow_globe_jni PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(snow_globe_jni PRIVATE snow_globe android log)
set_target_properties(snow_globe_jni PROPERTIES LIBRARY_OUTPUT_DIRECTORY package/lib/arm64-v8a)

# A key for trying the app out, with the password that Android's debug keys all have.
add_custom_command(OUTPUT debug.keystore VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -f debug.keystore
    COMMAND ${LANEWISE_KEYTOOL} -genkeypair -keystore debug.keystore -storepass android -alias debug -keyalg RSA
        -validity 10000 -dname "CN=Android Debug")

set(apk ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/snow_globe.apk)
add_custom_command(OUTPUT ${apk} DEPENDS AndroidManifest.xml classes.jar debug.keystore snow_globe_jni VERBATIM
    COMMAND ${LANEWISE_D8} --release --min-api ${LANEWISE_ANDROID_API} --lib ${android_jar} --output package classes.jar
    COMMAND ${LANEWISE_AAPT2} link -I ${android_jar} --manifest ${CMAKE_CURRENT_SOURCE_DIR}/AndroidManifest.xml
        --min-sdk-version ${LANEWISE_ANDROID_API} --target-sdk-version 35 -o unaligned.apk
    COMMAND ${LANEWISE_JAR} --update --no-manifest --file unaligned.apk -C package classes.dex -C package lib
    COMMAND ${LANEWISE_ZIPALIGN} -f 4 unaligned.apk unsigned.apk
    COMMAND ${LANEWISE_APKSIGNER} sign --ks debug.keystore --ks-pass pass:android --out ${apk} unsigned.apk)
add_custom_target(snow_globe_apk ALL DEPENDS ${apk})
